package org.splicesig.replay.run;

/** A value for each of a run's equal periods: a count of events, or a backlog's highest level. */
public final class PeriodSeries {
  private final long nanos;
  private final long[] values;
  private long total;
  private int current;

  PeriodSeries(long nanos, int periods) {
    this.nanos = nanos;
    values = new long[periods];
  }

  private int period(long at) {
    return (int) Math.min(values.length, (double) at / nanos * values.length);
  }

  /** Counts events. Those after the run's end count only in the total. */
  void count(long at, long events) {
    total += events;
    int period = period(at);
    if (period < values.length) {
      values[period] += events;
    }
  }

  /** Adds {@code by} to the level. Periods since the last change take the old level. */
  void move(long at, int by) {
    for (int period = Math.min(period(at), values.length - 1); current < period; ) {
      values[++current] = total;
    }
    total += by;
    values[current] = Math.max(values[current], total);
  }

  /** Returns all the events counted, or the present level. */
  public long total() {
    return total;
  }

  long highest(int period) {
    return period > current ? total : values[period];
  }

  double perSecond(int period) {
    return values[period] * 1e9 * values.length / nanos;
  }
}
