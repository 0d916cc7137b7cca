package org.splicesig.replay.wave;

/** The paper's Table 5: the time between a user's messages on one wave. */
final class Gaps {
  private static final int[] MILLIS = {0, 200, 500, 1_000, 2_000, 5_000, 10_000, 20_000};
  private static final int[] PER_MILLE = {0, 120, 450, 550, 910, 950, 968, 978};
  private static final int LAST = MILLIS.length - 1;

  /** The longest gap within a burst. */
  static final int LONGEST_MILLIS = MILLIS[LAST];

  /** The share of gaps that are longer, and so lie between bursts. */
  static final double BREAKS = 1 - PER_MILLE[LAST] / 1000.0;

  /** The mean gap within a burst. */
  static final double MEAN_MILLIS = mean();

  private Gaps() {}

  /** Draws a gap within a burst, uniformly between two of the table's rows. */
  static int draw(SplitMix64 rng) {
    int rank = rng.below(PER_MILLE[LAST]);
    int row = 1;
    while (rank >= PER_MILLE[row]) {
      row++;
    }
    return MILLIS[row] - rng.below(MILLIS[row] - MILLIS[row - 1]);
  }

  private static double mean() {
    double sum = 0;
    for (int row = 1; row <= LAST; row++) {
      sum += (PER_MILLE[row] - PER_MILLE[row - 1]) * (MILLIS[row] + MILLIS[row - 1]) / 2.0;
    }
    return sum / PER_MILLE[LAST];
  }
}
