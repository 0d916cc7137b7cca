package org.splicesig.internal.crypto;

import java.security.ProviderException;
import org.bouncycastle.asn1.ASN1Integer;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.crypto.CryptoException;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.KeyFormatException;

/** A validated private key, ready to sign, with the public key that it implies. Thread-safe. */
public final class PrivateHalf {
  /** Signs on BouncyCastle. */
  interface Signer {
    byte[] sign(byte[] data) throws CryptoException;
  }

  private final PublicHalf publicHalf;
  private final byte[] pkcs8;
  private final Signer portable;
  private final @Nullable NativeKey nativeKey;

  PrivateHalf(
      PublicHalf publicHalf,
      AlgorithmIdentifier identifier,
      byte[] keyOctets,
      Signer portable,
      @Nullable NativeScheme scheme) {
    this.publicHalf = publicHalf;
    this.pkcs8 = Der.sequence(new ASN1Integer(0), identifier, new DEROctetString(keyOctets));
    this.portable = portable;
    this.nativeKey = NativeKey.of(scheme, pkcs8);
  }

  /** Returns the public key, derived from the private one and never merely read beside it. */
  public PublicHalf publicHalf() {
    return publicHalf;
  }

  /** Returns the secret as unencrypted DER PKCS#8. */
  public byte[] pkcs8() {
    return pkcs8.clone();
  }

  /** Returns this key if {@code claimed}, which was stored with it, is its public half. */
  public PrivateHalf matching(PublicHalf claimed) throws KeyFormatException {
    if (!publicHalf.sameAs(claimed)) {
      throw KeyErrors.halvesDisagree();
    }
    return this;
  }

  /** Signs on the fastest provider. */
  public byte[] sign(byte[] data) {
    if (nativeKey == null || data.length > NativeKey.MAX_DATA_BYTES) {
      return signPortably(data);
    }
    return nativeKey.sign(data);
  }

  byte[] signPortably(byte[] data) {
    try {
      return portable.sign(data);
    } catch (CryptoException e) {
      throw new ProviderException("BouncyCastle could not sign", e);
    }
  }
}
