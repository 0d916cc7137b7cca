package org.splicesig.replay.report;

/** The unit in which a length of time reads best. */
enum SpanUnit {
  SECONDS(1, "s"),
  MINUTES(60, "min"),
  HOURS(3600, "h"),
  DAYS(86_400, "days");

  final double seconds;
  final String symbol;

  SpanUnit(double seconds, String symbol) {
    this.seconds = seconds;
    this.symbol = symbol;
  }

  /** Returns the largest unit that fits three times. */
  static SpanUnit of(double seconds) {
    SpanUnit best = SECONDS;
    for (SpanUnit unit : values()) {
      if (seconds >= 3 * unit.seconds) {
        best = unit;
      }
    }
    return best;
  }
}
