package org.splicesig.benchmarks;

import java.util.Arrays;

/** Quantiles of unsorted values, interpolated between the nearest two. */
public final class Quantiles {
  private Quantiles() {}

  public static double median(double[] values) {
    return quantile(values, 0.5);
  }

  /** A share of 0 gives the least value, and 1 the greatest. */
  public static double quantile(double[] values, double share) {
    double[] sorted = Arrays.stream(values).sorted().toArray();
    double at = share * (sorted.length - 1);
    double below = sorted[(int) at];
    return below + (at - (int) at) * (sorted[(int) Math.ceil(at)] - below);
  }
}
