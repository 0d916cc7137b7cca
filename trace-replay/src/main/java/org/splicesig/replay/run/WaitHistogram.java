package org.splicesig.replay.run;

import org.HdrHistogram.Histogram;
import org.splicesig.replay.result.Latency;

/** Collects latencies, to three significant digits. */
public final class WaitHistogram {
  private final Histogram nanos = new Histogram(3);
  private double sum;
  private long max;

  void add(long wait) {
    nanos.recordValue(wait);
    sum += wait;
    max = Math.max(max, wait);
  }

  public Latency latency() {
    long count = nanos.getTotalCount();
    return new Latency(count, count == 0 ? 0 : sum / count / 1e6, at(50), at(99), max / 1e6);
  }

  private double at(double percentile) {
    return Math.min(max, nanos.getValueAtPercentile(percentile)) / 1e6;
  }
}
