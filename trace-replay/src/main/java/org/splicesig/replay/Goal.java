package org.splicesig.replay;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a capacity search aims for. Immutable.
 *
 * @param p99 the latency that signing and verifying must each stay within, for 99% of messages
 * @param targetRate the messages a second, from all users, to size for; null to go by {@code scale}
 * @param headroom the share of each core's peak rate to leave spare, from 0 to 0.99
 * @param coresPerReplica the cores of one machine
 * @param window the length of the busiest stretch to copy; null for the shortest of a minute, ten
 *     minutes, an hour and a day that holds 500 messages
 * @param scale with no target rate, how many times the trace's busiest second to size for
 * @param sealPrice the price of one seal, or null
 * @param storagePrice the price of keeping 10^9 bytes for a month, or null
 */
public record Goal(
    Duration p99,
    @Nullable Double targetRate,
    double headroom,
    int coresPerReplica,
    @Nullable Duration window,
    double scale,
    @Nullable Double sealPrice,
    @Nullable Double storagePrice) {

  /**
   * Checks the ranges.
   *
   * @throws IllegalArgumentException with a message that begins with the setting's flag
   */
  public Goal {
    Ranges.nanos("p99", p99, Duration.ofNanos(1_000), Duration.ofHours(1));
    if (targetRate != null) {
      Ranges.number("target-rate", targetRate, 0.001, 1e12);
    }
    Ranges.number("headroom", headroom, 0, 0.99);
    Ranges.number("replica-cores", coresPerReplica, 1, 4096);
    if (window != null) {
      Ranges.nanos("window", window, Duration.ofMillis(1), Ranges.CENTURY);
    }
    Ranges.number("scale", scale, 0.001, 1e9);
    if (sealPrice != null) {
      Ranges.number("seal-price", sealPrice, 0, 1e9);
    }
    if (storagePrice != null) {
      Ranges.number("storage-price", storagePrice, 0, 1e9);
    }
  }

  /** Creates a goal with no prices, at a scale of 1. */
  public Goal(
      Duration p99,
      @Nullable Double targetRate,
      double headroom,
      int coresPerReplica,
      @Nullable Duration window) {
    this(p99, targetRate, headroom, coresPerReplica, window, 1, null, null);
  }

  /** Returns a goal for the trace's own peak, with 30% headroom and replicas of 4 cores. */
  public static Goal of(Duration p99) {
    return new Goal(p99, null, 0.3, 4, null);
  }
}
