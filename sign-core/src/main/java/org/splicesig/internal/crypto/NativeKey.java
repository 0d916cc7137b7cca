package org.splicesig.internal.crypto;

import java.security.GeneralSecurityException;
import java.security.PrivateKey;
import java.security.ProviderException;
import java.security.PublicKey;
import java.security.Signature;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import org.jspecify.annotations.Nullable;

/**
 * One public or private key on ACCP. Thread-safe.
 *
 * <p>ACCP parses another provider's key on each {@code init}, which costs as much as an Ed25519
 * signature, and offers no Ed25519 key factory by default. So initialised {@link Signature} objects
 * are pooled. The pool starts empty and grows to the peak number of concurrent calls. An object
 * that throws is in an unknown state and is dropped.
 */
final class NativeKey {
  /** ACCP buffers the data for Ed25519, and refuses more than this. */
  static final int MAX_DATA_BYTES = 1 << 20;

  private final NativeScheme scheme;
  private final byte[] der;
  private final Queue<Signature> idle = new ConcurrentLinkedQueue<>();

  private NativeKey(NativeScheme scheme, byte[] der) {
    this.scheme = scheme;
    this.der = der;
  }

  /** Takes a SubjectPublicKeyInfo to verify or PKCS#8 to sign; null if ACCP cannot be used. */
  static @Nullable NativeKey of(@Nullable NativeScheme scheme, byte[] der) {
    return scheme != null && scheme.isAvailable() ? new NativeKey(scheme, der) : null;
  }

  byte[] sign(byte[] data) {
    try {
      Signature signature = idle.poll();
      if (signature == null) {
        signature = scheme.newSignature();
        signature.initSign(new Encoded(scheme.keyName, "PKCS#8", der));
      }
      signature.update(data);
      byte[] seal = signature.sign();
      idle.add(signature);
      return seal;
    } catch (GeneralSecurityException e) {
      throw new ProviderException("ACCP could not sign", e);
    }
  }

  /** The seal must be well formed, so that an exception can only mean a malfunction. */
  boolean verify(byte[] data, byte[] seal) {
    try {
      Signature signature = idle.poll();
      if (signature == null) {
        signature = scheme.newSignature();
        signature.initVerify(new Encoded(scheme.keyName, "X.509", der));
      }
      signature.update(data);
      boolean valid = signature.verify(seal);
      idle.add(signature);
      return valid;
    } catch (GeneralSecurityException e) {
      throw new ProviderException("ACCP could not verify", e);
    }
  }

  /** Carries an encoding into ACCP without another provider parsing it first. */
  private static final class Encoded implements PublicKey, PrivateKey {
    private static final long serialVersionUID = 1;

    private final String algorithm;
    private final String format;
    private final transient byte[] der;

    Encoded(String algorithm, String format, byte[] der) {
      this.algorithm = algorithm;
      this.format = format;
      this.der = der;
    }

    @Override
    public String getAlgorithm() {
      return algorithm;
    }

    @Override
    public String getFormat() {
      return format;
    }

    @Override
    public byte[] getEncoded() {
      return der.clone();
    }
  }
}
