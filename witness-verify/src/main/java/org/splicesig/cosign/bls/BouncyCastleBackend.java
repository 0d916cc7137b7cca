package org.splicesig.cosign.bls;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.math.BigInteger;
import java.util.List;
import org.bouncycastle.crypto.bls.BLS12_381G1;
import org.bouncycastle.crypto.bls.BLS12_381G2HashToCurve;
import org.bouncycastle.crypto.bls.BLS12_381G2Point;
import org.bouncycastle.crypto.bls.BLS12_381Pairing;
import org.bouncycastle.crypto.bls.BLS12_381Serialization;
import org.bouncycastle.crypto.bls.BLS12_381SubgroupCheck;
import org.bouncycastle.crypto.bls.Fp12Element;
import org.bouncycastle.math.ec.ECCurve;
import org.bouncycastle.math.ec.ECPoint;
import org.jspecify.annotations.Nullable;

/** BouncyCastle's BLS12-381, in pure Java. */
final class BouncyCastleBackend implements Backend {
  private final ECCurve curve = BLS12_381G1.createCurve();
  private final G1 generator = new Point1(BLS12_381G1.getGenerator(curve));

  @Override
  public String name() {
    return "BouncyCastle";
  }

  @Override
  public G1 generator() {
    return generator;
  }

  @Override
  public @Nullable G1 decompressG1(byte[] bytes) {
    try {
      return new Point1(BLS12_381Serialization.decompressG1(bytes, curve));
    } catch (IllegalArgumentException noPoint) {
      return null;
    }
  }

  @Override
  public @Nullable G2 decompressG2(byte[] bytes) {
    try {
      return new Point2(BLS12_381Serialization.decompressG2(bytes));
    } catch (IllegalArgumentException noPoint) {
      return null;
    }
  }

  @Override
  public G1 sum(List<G1> points) {
    ECPoint sum = curve.getInfinity();
    for (G1 point : points) {
      sum = sum.add(((Point1) point).point);
    }
    return new Point1(sum.normalize());
  }

  @Override
  public G2 hash(byte[] data, String domain) {
    return new Point2(new BLS12_381G2HashToCurve(domain.getBytes(US_ASCII)).hashToCurve(data));
  }

  @Override
  public boolean pairsToOne(List<G1> left, List<G2> right) {
    return BLS12_381Pairing.multiPair(
            left.stream().map(p -> ((Point1) p).point).toArray(ECPoint[]::new),
            right.stream().map(p -> ((Point2) p).point).toArray(BLS12_381G2Point[]::new))
        .equals(Fp12Element.ONE);
  }

  private record Point1(ECPoint point) implements G1 {
    @Override
    public byte[] compress() {
      return BLS12_381Serialization.compressG1(point);
    }

    @Override
    public boolean isInfinity() {
      return point.isInfinity();
    }

    @Override
    public boolean inSubgroup() {
      return BLS12_381SubgroupCheck.isInG1Subgroup(point);
    }

    @Override
    public G1 negate() {
      return new Point1(point.negate());
    }

    @Override
    public G1 times(byte[] secret) {
      return new Point1(
          BLS12_381G1.constantTimeMultiply(point, new BigInteger(1, secret)).normalize());
    }
  }

  private record Point2(BLS12_381G2Point point) implements G2 {
    @Override
    public byte[] compress() {
      return BLS12_381Serialization.compressG2(point);
    }

    @Override
    public boolean isInfinity() {
      return point.isInfinity();
    }

    @Override
    public boolean inSubgroup() {
      return BLS12_381SubgroupCheck.isInG2Subgroup(point);
    }

    @Override
    public G2 plus(G2 other) {
      return new Point2(point.add(((Point2) other).point));
    }

    @Override
    public G2 times(byte[] secret) {
      return new Point2(point.constantTimeMultiply(new BigInteger(1, secret)));
    }
  }
}
