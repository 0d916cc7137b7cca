package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.Quantiles.median;
import static org.splicesig.benchmarks.Quantiles.quantile;

import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * A row's result: the baseline's cost divided by ours, for each pair of rounds.
 *
 * @param ratio the median over the pairs
 * @param low the lower quartile
 * @param high the upper quartile
 * @param oursNanos our median cost of a message
 * @param settled whether the JIT compiler was idle before the first pair
 * @param details other figures that explain the ratio, by name
 */
record Ratio(
    double ratio,
    double low,
    double high,
    int pairs,
    double oursNanos,
    double baselineNanos,
    boolean settled,
    Map<String, Double> details) {

  static Ratio ofCpu(RoundTimes ours, RoundTimes baseline) {
    return of(ours.cpu(), baseline.cpu(), ours.settled);
  }

  static Ratio ofWall(RoundTimes ours, RoundTimes baseline) {
    return of(ours.wall(), baseline.wall(), ours.settled);
  }

  static Ratio of(double[] ours, double[] baseline, boolean settled) {
    double[] ratios = new double[ours.length];
    Arrays.setAll(ratios, i -> baseline[i] / ours[i]);
    return new Ratio(
        median(ratios),
        quantile(ratios, 0.25),
        quantile(ratios, 0.75),
        ratios.length,
        median(ours),
        median(baseline),
        settled,
        Map.of());
  }

  String quartiles() {
    return ResultTable.text(low) + " to " + ResultTable.text(high);
  }

  /** Says in Markdown whether this meets a target. */
  String against(double target) {
    return ResultTable.against(ratio, target);
  }

  Ratio with(String detail, double value) {
    Map<String, Double> more = new LinkedHashMap<>(details);
    more.put(detail, value);
    return new Ratio(ratio, low, high, pairs, oursNanos, baselineNanos, settled, more);
  }
}
