package org.splicesig.replay.report;

import static org.splicesig.replay.report.ReportWording.number;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Arrays;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.IntStream;

/**
 * A chart's scale, which runs from its first round tick to its last.
 *
 * @param title what it measures, with the unit
 * @param ticks two or more values, in ascending order
 * @param logarithmic whether equal ratios take equal room
 * @param label writes a tick's value
 */
public record Axis(
    String title, List<Double> ticks, boolean logarithmic, DoubleFunction<String> label) {
  private static final int MOST_STEPS = 6;

  /** Returns an axis from zero in steps of 1, 2 or 5 times a power of ten. */
  public static Axis linear(String title, double[] values) {
    double max = Arrays.stream(values).filter(v -> v > 0 && Double.isFinite(v)).max().orElse(1);
    boolean whole = Arrays.stream(values).allMatch(v -> v == Math.rint(v));
    double least = Math.max(max / MOST_STEPS, whole ? 1 : 0);
    double power = Math.pow(10, Math.floor(Math.log10(least)));
    double ratio = least / power;
    double step = power * (ratio <= 1 ? 1 : ratio <= 2 ? 2 : ratio <= 5 ? 5 : 10);
    int steps = Math.max(1, (int) Math.ceil(max / step - 1e-9));
    List<Double> ticks = IntStream.rangeClosed(0, steps).mapToObj(i -> i * step).toList();
    return new Axis(title, ticks, false, Axis::compact);
  }

  /** Returns an axis with ticks at powers of a base, which covers the positive values. */
  public static Axis log(String title, int base, double[] values, DoubleFunction<String> label) {
    double[] exponents =
        Arrays.stream(values)
            .filter(v -> v > 0 && Double.isFinite(v))
            .map(v -> Math.log(v) / Math.log(base))
            .toArray();
    int low = (int) Math.floor(Arrays.stream(exponents).min().orElse(0) + 1e-9);
    int high = (int) Math.ceil(Arrays.stream(exponents).max().orElse(0) - 1e-9);
    int powers = Math.max(1, high - low);
    int stride = (powers + MOST_STEPS) / (MOST_STEPS + 1);
    List<Double> ticks =
        IntStream.rangeClosed(0, (powers + stride - 1) / stride)
            .mapToObj(i -> Math.pow(base, low + i * stride))
            .toList();
    return new Axis(title, ticks, true, label);
  }

  /** Formats a value briefly, such as "0.5", "20k" or "1M". */
  public static String compact(double value) {
    if (value >= 1e9) {
      return number(value / 1e9) + "G";
    }
    if (value >= 1e6) {
      return number(value / 1e6) + "M";
    }
    if (value > 0 && value < 1e-4) {
      return BigDecimal.valueOf(value).round(new MathContext(2)).stripTrailingZeros().toString();
    }
    return value >= 1e3 ? number(value / 1e3) + "k" : number(value);
  }

  /** Returns a value's position on the axis, clamped to the range from 0 to 1. */
  double position(double value) {
    double first = ticks.get(0);
    double last = ticks.get(ticks.size() - 1);
    double within = Math.max(first, Math.min(last, value));
    return logarithmic
        ? Math.log(within / first) / Math.log(last / first)
        : (within - first) / (last - first);
  }
}
