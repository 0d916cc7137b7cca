package org.splicesig.cosign.bls;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.bls.Backend.G2;

/** A BLS signature or a sum of them. Its subgroup is checked on verifying, not on parsing. */
public final class BlsSignature {
  public static final int BYTES = 96;

  final G2 point;

  BlsSignature(G2 point) {
    this.point = point;
  }

  /** Returns null unless this is the canonical compressed form of a point of the curve. */
  public static @Nullable BlsSignature parse(byte[] bytes) {
    return parse(Backends.CHOSEN, bytes);
  }

  static @Nullable BlsSignature parse(Backend backend, byte[] bytes) {
    G2 point = bytes.length == BYTES ? backend.decompressG2(bytes) : null;
    return point != null && Arrays.equals(point.compress(), bytes) ? new BlsSignature(point) : null;
  }

  /** Returns the library that does the arithmetic: {@code blst} or {@code BouncyCastle}. */
  public static String backendName() {
    return Backends.CHOSEN.name();
  }

  /** Returns the compressed point. */
  public byte[] bytes() {
    return point.compress();
  }

  public BlsSignature add(BlsSignature other) {
    return new BlsSignature(point.plus(other.point));
  }
}
