package org.splicesig.cosign.sim;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.stream.Stream;

/**
 * The time that each of a member's operations takes, from zero to an hour.
 *
 * @param check decoding and verifying one member's signature
 * @param addKey what each further key adds to a check
 * @param journal a durable write, during which the processor is free
 */
public record MemberCosts(
    Duration check, Duration sign, Duration addSignature, Duration addKey, Duration journal) {
  public MemberCosts {
    Stream.of(check, sign, addSignature, addKey, journal)
        .forEach(cost -> Simulation.nanos("a cost", cost));
  }

  /**
   * Returns fixed costs: the given one for a check, and a 2 GHz Xeon's for the rest. Those are 600
   * µs to sign, 15 µs to add a signature, 1.2 µs to add a key and 200 µs for the journal.
   */
  public static MemberCosts withCheck(Duration check) {
    return new MemberCosts(
        check,
        Duration.ofNanos(600_000),
        Duration.ofNanos(15_000),
        Duration.ofNanos(1200),
        Duration.ofNanos(200_000));
  }

  /**
   * Measures this machine, for a few seconds.
   *
   * @param directory where a temporary file stands in for the journal
   */
  public static MemberCosts measure(Path directory) throws IOException {
    return MemberCostMeter.measure(directory, Duration.ofMillis(500));
  }
}
