package org.splicesig.replay.wave;

import it.unimi.dsi.fastutil.HashCommon;

/**
 * SplitMix64, with MurmurHash3's finaliser. The JDK's fast generators may change between releases,
 * and a seed must give the same trace on all of them.
 */
final class SplitMix64 {
  private long state;

  SplitMix64(long seed) {
    state = HashCommon.murmurHash3(seed);
  }

  long bits() {
    state += 0x9e3779b97f4a7c15L;
    return HashCommon.murmurHash3(state);
  }

  /** Returns a number in [0, 1). */
  double fraction() {
    return (bits() >>> 11) * 0x1p-53;
  }

  /** Returns a number in [0, bound). */
  int below(int bound) {
    return (int) (fraction() * bound);
  }

  /** Returns a quantile of the geometric distribution on 0, 1, 2... that has this mean. */
  static int geometric(double mean, double quantile) {
    return mean <= 0 ? 0 : (int) (StrictMath.log1p(-quantile) / -StrictMath.log1p(1 / mean));
  }
}
