package org.splicesig.internal.crypto;

import java.util.Arrays;
import org.bouncycastle.asn1.DEROctetString;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.math.ec.rfc8032.Ed25519;
import org.splicesig.keys.KeyFormatException;

/** Ed25519 by RFC 8032, checked without the cofactor, for keys of prime order. */
public final class Ed25519Keys {
  static final String OID = "1.3.101.112";

  private static final int BYTES = 32;
  private static final AlgorithmIdentifier IDENTIFIER = Der.identifier(OID);
  private static final byte[] NEUTRAL_POINT = Arrays.copyOf(new byte[] {1}, BYTES);

  private Ed25519Keys() {}

  public static PublicHalf publicHalf(byte[] encoded) throws KeyFormatException {
    Ed25519.PublicPoint point =
        encoded.length == BYTES ? Ed25519.validatePublicKeyFullExport(encoded, 0) : null;
    if (point == null) {
      throw KeyErrors.invalid("an Ed25519 public key that is not a canonical point of prime order");
    }
    return new PublicHalf(
        "ed25519",
        IDENTIFIER,
        encoded,
        seal -> seal.length == Ed25519.SIGNATURE_SIZE,
        (data, seal) -> verify(point, data, seal),
        NativeScheme.ED25519);
  }

  /** Returns the key with this seed, which it keeps. */
  public static PrivateHalf privateHalf(byte[] seed) throws KeyFormatException {
    if (seed.length != BYTES) {
      throw KeyErrors.invalid("an Ed25519 private key of " + seed.length + " bytes, not 32");
    }
    byte[] point = new byte[BYTES];
    Ed25519.generatePublicKey(seed, 0, point, 0);
    return new PrivateHalf(
        publicHalf(point),
        IDENTIFIER,
        Der.encode(new DEROctetString(seed)),
        data -> {
          byte[] seal = new byte[Ed25519.SIGNATURE_SIZE];
          Ed25519.sign(seed, 0, point, 0, data, 0, data.length, seal, 0);
          return seal;
        },
        NativeScheme.ED25519);
  }

  public static PrivateHalf generate() throws KeyFormatException {
    return privateHalf(Entropy.bytes(BYTES));
  }

  /**
   * BouncyCastle checks that S is reduced, that R is canonical and that 8(SB - kA - R) = 0. A and B
   * lie in the subgroup of prime order, so the equation holds without the 8 exactly when R lies
   * there too: when it has prime order, or is the neutral point.
   */
  private static boolean verify(Ed25519.PublicPoint key, byte[] data, byte[] seal) {
    return Ed25519.verify(seal, 0, key, data, 0, data.length)
        && (Ed25519.validatePublicKeyFull(seal, 0)
            || Arrays.equals(seal, 0, BYTES, NEUTRAL_POINT, 0, BYTES));
  }
}
