package org.splicesig.replay.capacity;

import java.util.function.DoublePredicate;

/** Finds the highest rate that passes a test. */
public final class PeakSearch {
  private static final double PRECISION = 1.05;

  /** The factors by which the search moves from its guess: a good one needs only the first. */
  private static final double[] STEPS = {1.1, 1.2, 1.5, 2, 4, 4, 4, 4, 16, 16, 16};

  private PeakSearch() {}

  /** Returns a rate that passed and is within 5% of one that failed, or zero if none passed. */
  public static double peak(double guess, DoublePredicate passes) {
    double low = 0;
    double high = Double.POSITIVE_INFINITY;
    double rate = guess;
    for (int step = 0; low == 0 || high == Double.POSITIVE_INFINITY; step++) {
      if (step == STEPS.length) {
        return low;
      } else if (passes.test(rate)) {
        low = rate;
        rate *= STEPS[step];
      } else {
        high = rate;
        rate /= STEPS[step];
      }
    }
    while (high / low > PRECISION) {
      rate = Math.sqrt(low * high);
      if (passes.test(rate)) {
        low = rate;
      } else {
        high = rate;
      }
    }
    return low;
  }
}
