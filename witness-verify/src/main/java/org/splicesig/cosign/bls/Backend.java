package org.splicesig.cosign.bls;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The arithmetic of BLS12-381. Points are immutable, and work only with the back end that made
 * them. Secrets are 32 big-endian bytes, and are multiplied by the library's constant-time code.
 */
interface Backend {
  /** A point of either curve, not necessarily in its prime-order subgroup. */
  interface Point {
    byte[] compress();

    boolean isInfinity();

    boolean inSubgroup();
  }

  /** A point of the keys' curve. */
  interface G1 extends Point {
    G1 negate();

    G1 times(byte[] secret);
  }

  /** A point of the signatures' curve. */
  interface G2 extends Point {
    G2 plus(G2 other);

    G2 times(byte[] secret);
  }

  String name();

  G1 generator();

  /** Decodes 48 bytes, or returns null if they do not encode a point. */
  @Nullable G1 decompressG1(byte[] bytes);

  /** Decodes 96 bytes, or returns null if they do not encode a point. */
  @Nullable G2 decompressG2(byte[] bytes);

  G1 sum(List<G1> points);

  /** RFC 9380's {@code BLS12381G2_XMD:SHA-256_SSWU_RO_}, under an ASCII domain tag. */
  G2 hash(byte[] data, String domain);

  /** Returns whether the pairings of these pairs multiply to one. No point may be infinity. */
  boolean pairsToOne(List<G1> left, List<G2> right);
}
