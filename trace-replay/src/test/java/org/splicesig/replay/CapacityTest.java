package org.splicesig.replay;

import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.replay.ReplayTest.costing;

import java.io.IOException;
import java.time.Duration;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.splicesig.SignMode;
import org.splicesig.replay.capacity.PeakSearch;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.trace.Trace;

class CapacityTest {
  private static Capacity.Mode search(Trace trace, Scenario scenario, Goal goal)
      throws IOException {
    scenario.sample = 6_000;
    return Replayer.of(trace, scenario).capacity(goal, done -> {}).modes().get(0);
  }

  /** Mail from one domain to readers at two others, who never come online. */
  private static Rows newsletters() {
    Random random = new Random(1);
    Rows rows = new Rows().mail(0, "0@a", "0@b", "0@c");
    for (int i = 0; i < 999; i++) {
      int reader = random.nextInt(100);
      rows.mail(random.nextDouble() * 50, "0@a", reader + "@b", reader + "@c");
    }
    return rows;
  }

  @Test
  void sizesTheBusiestServer() throws IOException {
    Goal goal = new Goal(Duration.ofSeconds(1), 2_000.0, 0.5, 4, null);
    Capacity.Mode mode = search(newsletters(), costing(1, 2, SignMode.SIMPLE), goal);
    // No reader waits, but the verifier must still keep up.
    assertEquals(1_000, mode.signing().peakRate(), 80);
    assertEquals(500, mode.verifying().peakRate(), 50);
    assertEquals(Stage.VERIFYING, mode.bottleneck());
    Capacity.Sizing sizing = mode.sizing();
    assertEquals(Math.ceil(4_000 / mode.signing().peakRate()), (double) sizing.signingCores());
    assertEquals(Math.ceil(4_000 / mode.verifying().peakRate()), (double) sizing.verifyingCores());
    assertEquals(
        Math.ceil((sizing.signingCores() + sizing.verifyingCores()) / 4.0),
        (double) sizing.replicas());
    assertEquals(2, sizing.signingBusy() * sizing.signingCores(), 0.02);
    assertEquals(4, sizing.verifyingBusy() * sizing.verifyingCores(), 0.04);
    assertEquals(2_000, sizing.sealsPerSecond(), 100);
    assertEquals(2_000, sizing.checksPerSecond(), 100);
    assertEquals(2_000 * 2 * (100 + 147), sizing.bytesOutPerSecond(), 1);
    assertEquals(2_000 * (100 + 147), sizing.bytesInPerSecond(), 1);
    assertEquals(86_400.0 * 4_000 * 147, sizing.signatureBytesPerDay(), 1);
    assertTrue(sizing.backlogBytes() > 0 && sizing.backlogBytes() < 1 << 20);
  }

  /** Faster play would put one writer's messages back to back, and a check would serve many. */
  @Test
  void copiesDoNotInventLocalityInAFleetOfTenThousand() throws IOException {
    Capacity.Mode mode =
        search(
            ReplayTest.poisson(600, 0.2),
            costing(0.01, 2, SignMode.SPLICED).servers(10_000).hashCost(Duration.ofNanos(100_000)),
            Goal.of(ofMillis(50)));
    assertTrue(
        mode.verifying().peakServerRate() > 150 && mode.verifying().peakServerRate() < 500,
        "" + mode.verifying().peakServerRate());
    // With a couple of thousand writers on each, the busiest server has a tenth more than the mean.
    assertEquals(10_000 / 1.1, mode.peakRate() / mode.verifying().peakServerRate(), 600);
  }

  @Test
  void aKeyTooSlowForOneConversationStillHasItsOwnPeak() throws IOException {
    Scenario capped =
        costing(0.03, 0.06, SignMode.SIMPLE)
            .servers(2)
            .sealsPerSecond(20)
            .links(Duration.ofSeconds(10), 0, 0, 0);
    Capacity.Mode mode =
        search(ReplayTest.poisson(1_000, 100), capped, Goal.of(Duration.ofSeconds(1)));
    assertTrue(mode.signing().peakServerRate() > 2 && mode.signing().peakServerRate() < 20);
    mode.verifying().points().forEach(point -> assertTrue(point.keyOperationsPerSecond() > 0));
  }

  @Test
  void aTargetBelowOneSealHasNoPeak() throws IOException {
    Goal goal = new Goal(ofMillis(5), 100.0, 0.3, 4, null);
    Capacity.Mode mode =
        search(ReplayTest.poisson(1_000, 20), costing(10, 10, SignMode.SIMPLE), goal);
    assertEquals(0, mode.signing().peakRate());
    assertEquals(0, mode.verifying().peakRate());
    assertNull(mode.sizing());
  }

  @Test
  void refusesATraceInWhichNothingCrosses() {
    Rows rows = new Rows().chat(0, "1", "a").chat(1, "2", "b");
    assertThrows(ReplayException.class, () -> search(rows, costing(1, 1), Goal.of(ofMillis(50))));
  }

  @Test
  void theSearchEndsWithinFivePercentFromAnyGuess() {
    for (double guess : new double[] {1, 990, 1_010, 1e6}) {
      double peak = PeakSearch.peak(guess, rate -> rate <= 1_000);
      assertTrue(peak > 950 && peak <= 1_000, guess + ": " + peak);
    }
  }
}
