package org.splicesig.replay;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What a capacity search aims for. Immutable.
 *
 * @param p99 the latency that signing and verifying must each stay within, for 99% of messages
 * @param targetRate the messages a second, from all users, to size the busiest server for; or null
 * @param headroom the share of each core's peak rate to leave spare, from 0 to 0.99
 * @param coresPerReplica the cores of one machine
 * @param window the length of the busiest stretch to copy; null for the shortest of a minute, ten
 *     minutes, an hour and a day that holds 500 messages
 */
public record Goal(
    Duration p99,
    @Nullable Double targetRate,
    double headroom,
    int coresPerReplica,
    @Nullable Duration window) {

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
  }

  /** Returns a goal that finds the peak rates, and sizes no server. */
  public static Goal of(Duration p99) {
    return new Goal(p99, null, 0, 1, null);
  }
}
