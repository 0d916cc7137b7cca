package org.splicesig.replay.capacity;

import java.util.function.DoublePredicate;

/** Finds the highest rate that passes a test. */
public final class PeakSearch {
  private static final double PRECISION = 1.05;

  /** The search goes down to about a hundred-thousandth of its guess. */
  private static final int MAX_STEPS = 9;

  private PeakSearch() {}

  /** Returns a rate that passed and is within 5% of one that failed, or zero if none passed. */
  public static double peak(double guess, DoublePredicate passes) {
    double low = 0;
    double high = Double.POSITIVE_INFINITY;
    double rate = guess;
    for (int step = 0; low == 0 || high == Double.POSITIVE_INFINITY; step++) {
      if (step > MAX_STEPS) {
        return low;
      } else if (passes.test(rate)) {
        low = rate;
        rate *= step < 3 ? 2 : 4;
      } else {
        high = rate;
        rate /= step < 2 ? 2 : 4;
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
