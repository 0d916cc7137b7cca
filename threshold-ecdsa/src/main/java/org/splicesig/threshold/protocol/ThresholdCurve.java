package org.splicesig.threshold.protocol;

import java.io.IOException;
import java.math.BigInteger;
import org.bouncycastle.asn1.ASN1Encoding;
import org.bouncycastle.asn1.x509.AlgorithmIdentifier;
import org.bouncycastle.asn1.x509.SubjectPublicKeyInfo;
import org.bouncycastle.asn1.x9.X9ECParameters;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.crypto.ec.CustomNamedCurves;
import org.bouncycastle.math.ec.ECAlgorithms;
import org.bouncycastle.math.ec.ECPoint;
import org.bouncycastle.math.ec.FixedPointCombMultiplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.VerifyingKey;

/** A curve of prime order, so every point that decodes is in the group. Thread-safe. */
public final class ThresholdCurve {
  public static final ThresholdCurve P256 = new ThresholdCurve("secp256r1");
  public static final ThresholdCurve SECP256K1 = new ThresholdCurve("secp256k1");

  static final int POINT_BYTES = 33;

  final String name;
  final Zq zq;
  private final X9ECParameters domain;

  private ThresholdCurve(String name) {
    this.name = name;
    domain = CustomNamedCurves.getByName(name);
    zq = new Zq(domain.getN());
  }

  /**
   * Returns the curve of the algorithm with this name.
   *
   * @throws IllegalArgumentException unless it is p256 or secp256k1
   */
  public static ThresholdCurve of(String algorithm) {
    return switch (algorithm) {
      case "p256" -> P256;
      case "secp256k1" -> SECP256K1;
      default ->
          throw new IllegalArgumentException(
              "a threshold group's key is p256 or secp256k1, not " + algorithm);
    };
  }

  ECPoint infinity() {
    return domain.getCurve().getInfinity();
  }

  ECPoint timesG(Scalar secret) {
    return new FixedPointCombMultiplier().multiply(domain.getG(), secret.big());
  }

  ECPoint times(Scalar secret, ECPoint point) {
    return ECAlgorithms.multiplySecret(point, secret.big());
  }

  /** Returns x(point) mod q, or zero for infinity. */
  Scalar x(ECPoint point) {
    return zq.reduce(
        point.isInfinity() ? BigInteger.ZERO : point.normalize().getAffineXCoord().toBigInteger());
  }

  /** Decodes a compressed point. Returns null for anything else, including infinity. */
  @Nullable ECPoint decode(byte[] encoded) {
    if (encoded.length != POINT_BYTES || (encoded[0] != 2 && encoded[0] != 3)) {
      return null;
    }
    try {
      return domain.getCurve().decodePoint(encoded);
    } catch (IllegalArgumentException notOnTheCurve) {
      return null;
    }
  }

  /** Decodes a key that has already been validated, in any form. */
  ECPoint decodeTrusted(byte[] encoded) {
    return domain.getCurve().decodePoint(encoded);
  }

  static byte[] encode(ECPoint point) {
    if (point.isInfinity()) {
      throw new IllegalStateException("infinity has no encoding");
    }
    return point.getEncoded(true);
  }

  /** Returns the ordinary ECDSA key with this point. */
  VerifyingKey publicKey(ECPoint point) {
    AlgorithmIdentifier algorithm =
        new AlgorithmIdentifier(X9ObjectIdentifiers.id_ecPublicKey, CustomNamedCurves.getOID(name));
    try {
      return KeyFiles.parseVerifyingKey(
          new SubjectPublicKeyInfo(algorithm, point.getEncoded(false))
              .getEncoded(ASN1Encoding.DER));
    } catch (IOException e) {
      throw new AssertionError("a valid point was refused as a key", e);
    }
  }

  @Override
  public String toString() {
    return name;
  }
}
