package org.splicesig.replay.traffic;

import it.unimi.dsi.fastutil.HashCommon;

/**
 * Random choices that are hashes of a seed and their arguments. Every mode therefore gets the same
 * choices in whatever order it asks, and a million copies of a trace need no state.
 */
public record StatelessRandom(long seed) {
  /** Returns an independent generator for one purpose. */
  public StatelessRandom named(String purpose) {
    return new StatelessRandom(mix(seed, purpose.hashCode()));
  }

  /** Returns a number from 0 to below {@code bound}. */
  public long below(long bound, long a, long b) {
    return (mix(mix(seed, a), b) >>> 1) % bound;
  }

  /** Returns true with this probability. */
  public boolean chance(double probability, long a, long b) {
    return probability > 0 && below(1L << 53, a, b) < probability * 0x1p53;
  }

  /** Hashes two numbers. With either one fixed, the hash is a bijection of the other. */
  public static long mix(long a, long b) {
    return HashCommon.murmurHash3(HashCommon.murmurHash3(a + 0x9e3779b97f4a7c15L) + b);
  }
}
