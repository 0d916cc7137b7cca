package org.splicesig.cosign.bls;

import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import supranational.blst.P1;
import supranational.blst.P1_Affine;
import supranational.blst.P2;
import supranational.blst.P2_Affine;
import supranational.blst.Pairing;
import supranational.blst.SecretKey;

/**
 * The native blst library, through jblst. Constructing this loads it, or throws a LinkageError.
 *
 * <p>A jblst object is a Java array with no native memory behind it. {@code P1}, {@code P2} and
 * {@code Pairing} change in place, so they never leave the method that made them. The affine types
 * have no method that changes them, so threads share those.
 */
final class BlstBackend implements Backend {
  private final G1 generator = new Affine1(P1_Affine.generator());

  @Override
  public String name() {
    return "blst";
  }

  @Override
  public G1 generator() {
    return generator;
  }

  @Override
  public @Nullable G1 decompressG1(byte[] bytes) {
    try {
      return new Affine1(new P1_Affine(bytes));
    } catch (RuntimeException noPoint) {
      return null;
    }
  }

  @Override
  public @Nullable G2 decompressG2(byte[] bytes) {
    try {
      return new Affine2(new P2_Affine(bytes));
    } catch (RuntimeException noPoint) {
      return null;
    }
  }

  @Override
  public G1 sum(List<G1> points) {
    P1 sum = new P1();
    for (G1 point : points) {
      // P1.aggregate would check each key's subgroup again, at 40 times the cost.
      sum.add(((Affine1) point).point);
    }
    return new Affine1(sum.to_affine());
  }

  @Override
  public G2 hash(byte[] data, String domain) {
    return new Affine2(new P2().hash_to(data, domain).to_affine());
  }

  @Override
  public boolean pairsToOne(List<G1> left, List<G2> right) {
    // The pairs share one Miller loop. Raw pairs use neither of the constructor's arguments.
    Pairing product = new Pairing(true, "");
    for (int i = 0; i < left.size(); i++) {
      product.raw_aggregate(((Affine2) right.get(i)).point, ((Affine1) left.get(i)).point);
    }
    return product.as_fp12().final_exp().is_one();
  }

  private static <T> T withKey(byte[] secret, Function<SecretKey, T> use) {
    SecretKey key = new SecretKey();
    key.from_bendian(secret);
    try {
      return use.apply(key);
    } finally {
      key.from_bendian(new byte[secret.length]);
    }
  }

  private record Affine1(P1_Affine point) implements G1 {
    @Override
    public byte[] compress() {
      return point.compress();
    }

    @Override
    public boolean isInfinity() {
      return point.is_inf();
    }

    @Override
    public boolean inSubgroup() {
      return point.in_group();
    }

    @Override
    public G1 negate() {
      return new Affine1(new P1(point).neg().to_affine());
    }

    @Override
    public G1 times(byte[] secret) {
      return new Affine1(withKey(secret, new P1(point)::sign_with).to_affine());
    }
  }

  private record Affine2(P2_Affine point) implements G2 {
    @Override
    public byte[] compress() {
      return point.compress();
    }

    @Override
    public boolean isInfinity() {
      return point.is_inf();
    }

    @Override
    public boolean inSubgroup() {
      return point.in_group();
    }

    @Override
    public G2 plus(G2 other) {
      return new Affine2(new P2(point).add(((Affine2) other).point).to_affine());
    }

    @Override
    public G2 times(byte[] secret) {
      return new Affine2(withKey(secret, new P2(point)::sign_with).to_affine());
    }
  }
}
