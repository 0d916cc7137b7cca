package org.splicesig.benchmarks.soak;

import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;

/** The counts and times of one stretch of load. Not thread-safe. */
final class Tally {
  /** From when a frame was due until its last answer. All are in nanoseconds. */
  final Histogram streamed = new Histogram(2);

  /** The same for a unary call. */
  final Histogram called = new Histogram(2);

  /** From when a unary call was due until its refusal. */
  final Histogram refusal = new Histogram(2);

  /** From when a frame was due until the generator got round to it. */
  final Histogram lateness = new Histogram(2);

  private final long[] served = new long[Client.values().length];
  private final long[] counts = new long[Count.values().length];

  @SuppressWarnings("EnumOrdinal") // A map would box a number for every item.
  void add(Count count, long more) {
    counts[count.ordinal()] += more;
  }

  @SuppressWarnings("EnumOrdinal")
  long get(Count count) {
    return counts[count.ordinal()];
  }

  /** Counts an item's outcome. */
  @SuppressWarnings("EnumOrdinal")
  void add(Client client, Count outcome) {
    add(outcome, 1);
    if (outcome == Count.SIGNED || outcome == Count.ACCEPTED || outcome == Count.REJECTED) {
      served[client.ordinal()]++;
    }
  }

  /** Returns the items that got a signature or their right verdict. */
  long served() {
    return LongStream.of(served).sum();
  }

  @SuppressWarnings("EnumOrdinal")
  long served(Client client) {
    return served[client.ordinal()];
  }

  Map<Client, Long> servedByClient() {
    return Stream.of(Client.values()).collect(Collectors.toMap(client -> client, this::served));
  }

  long faults() {
    return Stream.of(Count.values()).filter(Count::isFault).mapToLong(this::get).sum();
  }

  static double millis(Histogram nanos, double percentile) {
    return nanos.getValueAtPercentile(percentile) / 1e6;
  }
}
