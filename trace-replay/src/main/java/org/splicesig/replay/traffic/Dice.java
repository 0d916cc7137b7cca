package org.splicesig.replay.traffic;

import it.unimi.dsi.fastutil.HashCommon;

/**
 * Random choices as functions of what they are about. So each mode meets the same ones, in whatever
 * order it asks, and a million copies need no state.
 */
public record Dice(long seed) {
  /** Returns independent dice, for one purpose. */
  public Dice named(String purpose) {
    return new Dice(mix(seed, purpose.hashCode()));
  }

  /** Returns a number from 0 to below {@code bound}. */
  public long below(long bound, long a, long b) {
    return (mix(mix(seed, a), b) >>> 1) % bound;
  }

  /** Returns true with this probability. */
  public boolean chance(double probability, long a, long b) {
    return probability > 0 && below(1L << 53, a, b) < probability * 0x1p53;
  }

  /** Returns a hash of two numbers, which for either held fixed differs for every other. */
  public static long mix(long a, long b) {
    return HashCommon.murmurHash3(HashCommon.murmurHash3(a + 0x9e3779b97f4a7c15L) + b);
  }
}
