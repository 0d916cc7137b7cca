package org.splicesig.replay;

import java.math.BigDecimal;
import java.math.MathContext;
import java.time.Duration;

/** Refuses settings that are out of range. */
final class Ranges {
  static final Duration CENTURY = Duration.ofDays(36_500);

  private Ranges() {}

  static double number(String name, double value, double min, double max) {
    if (!(value >= min && value <= max)) {
      throw new IllegalArgumentException(
          name + " must be from " + plain(min) + " to " + plain(max) + ", not " + plain(value));
    }
    return value;
  }

  static long nanos(String name, Duration value, Duration min, Duration max) {
    if (value.compareTo(min) < 0 || value.compareTo(max) > 0) {
      throw new IllegalArgumentException(
          name
              + " must be from "
              + time((double) min.toNanos())
              + " to "
              + time((double) max.toNanos()));
    }
    return value.toNanos();
  }

  static String plain(double value) {
    return Double.isFinite(value)
        ? BigDecimal.valueOf(value).stripTrailingZeros().toPlainString()
        : String.valueOf(value);
  }

  /** Formats nanoseconds to three significant digits with a unit, such as "1.5 ms". */
  static String time(double nanos) {
    double[] scales = {864e11, 36e11, 6e10, 1e9, 1e6, 1e3, 1};
    String[] units = {"d", "h", "min", "s", "ms", "us", "ns"};
    int unit = 0;
    while (unit < units.length - 1 && nanos < scales[unit]) {
      unit++;
    }
    return plain(BigDecimal.valueOf(nanos / scales[unit]).round(new MathContext(3)).doubleValue())
        + " "
        + units[unit];
  }
}
