package org.splicesig.benchmarks.soak;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** The counts and times of one stretch of load. Not thread-safe. */
final class PhaseCounters {
  /** From when a frame was due until its last answer. All are in nanoseconds. */
  final Histogram streamed = new Histogram(2);

  /** The same for a unary call. */
  final Histogram called = new Histogram(2);

  /** From when a unary call was due until its refusal. */
  final Histogram refusal = new Histogram(2);

  /** From when a frame was due until the generator got round to it. */
  final Histogram lateness = new Histogram(2);

  private final long[] served = new long[SoakClient.values().length];
  private final long[] counts = new long[SoakCounter.values().length];

  @SuppressWarnings("EnumOrdinal") // A map would box a number for every item.
  void add(SoakCounter count, long more) {
    counts[count.ordinal()] += more;
  }

  @SuppressWarnings("EnumOrdinal")
  long get(SoakCounter count) {
    return counts[count.ordinal()];
  }

  /** Counts an item's outcome. */
  @SuppressWarnings("EnumOrdinal")
  void add(SoakClient client, SoakCounter outcome) {
    add(outcome, 1);
    if (outcome == SoakCounter.SIGNED
        || outcome == SoakCounter.ACCEPTED
        || outcome == SoakCounter.REJECTED) {
      served[client.ordinal()]++;
    }
  }

  /** Returns the items that got a signature or their right verdict. */
  long served() {
    return LongStream.of(served).sum();
  }

  @SuppressWarnings("EnumOrdinal")
  long served(SoakClient client) {
    return served[client.ordinal()];
  }

  Map<SoakClient, Long> servedByClient() {
    return Stream.of(SoakClient.values()).collect(Collectors.toMap(client -> client, this::served));
  }

  long faults() {
    return Stream.of(SoakCounter.values()).filter(SoakCounter::isFault).mapToLong(this::get).sum();
  }

  static double millis(Histogram nanos, double percentile) {
    return nanos.getValueAtPercentile(percentile) / 1e6;
  }
}
