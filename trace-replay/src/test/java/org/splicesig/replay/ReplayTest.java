package org.splicesig.replay;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Test;
import org.splicesig.SignMode;
import org.splicesig.replay.result.Replay;
import org.splicesig.replay.result.Run;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.result.StreamChoice;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.trace.WaveTrace;

class ReplayTest {
  private static final Trace WAVES = WaveTrace.of(300, Duration.ofMinutes(10), 1);

  static Scenario costing(double sealMillis, double checkMillis, SignMode... modes) {
    return new Scenario()
        .modes(List.of(modes.length == 0 ? SignMode.values() : modes))
        .sealCost(ofNanos((long) (sealMillis * 1e6)))
        .checkCost(ofNanos((long) (checkMillis * 1e6)));
  }

  private static Replay replay(Trace trace, Scenario scenario) throws IOException {
    return Replayer.of(trace, scenario).replay(done -> assertTrue(done >= 0 && done <= 1));
  }

  /** One writer, at random moments. */
  static Rows poisson(int messages, double perSecond) {
    Random random = new Random(1);
    Rows rows = new Rows();
    double at = 0;
    for (int i = 0; i < messages; i++, at -= Math.log(random.nextDouble()) / perSecond) {
      rows.chat(at, null, null);
    }
    return rows;
  }

  private static void assertWhole(Run run) {
    assertEquals(run.deliveries(), run.verified());
    assertEquals(run.forged(), run.rejected());
    assertEquals(0, run.unanswered());
    assertEquals(run.forced(), run.latency().count());
    assertEquals(run.signatures(), run.signLatency().count());
    assertEquals(run.seals(), run.batchSizes().values().stream().mapToLong(n -> n).sum());
  }

  @Test
  void countsAndTimesASmallTraceExactly() throws IOException {
    // b is away until 140 s, and then needs three messages at once. c never comes.
    Rows rows =
        new Rows()
            .mail(0, "1@a", "2@b")
            .mail(1, "1@a", "2@b")
            .mail(2, "1@a", "2@b")
            .mail(200, "2@b", "3@c");
    List<Run> runs = replay(rows, costing(2, 10)).runs();
    for (Run run : runs) {
      assertWhole(run);
      assertEquals(
          List.of(4L, 4L, 4L, 3L),
          List.of(run.messages(), run.seals(), run.verified(), run.forced()));
      assertEquals(2, run.signLatency().mean(), 0.01);
      assertEquals(new Run.Busiest("b", 1, 3), run.busiest());
      assertEquals(run.mode() == SignMode.SPLICED ? 3 : 0, run.timeline().get(30).verifyBacklog());
      assertEquals(0, run.timeline().get(80).verifyBacklog());
    }
    assertEquals(List.of(4L, 4L, 2L), runs.stream().map(Run::publicKeyChecks).toList());
    // An idle Merkle verifier has long since checked them, one by one.
    assertEquals(0, runs.get(1).latency().mean(), 0.01);
    assertEquals(10, runs.get(2).latency().mean(), 0.01);
  }

  @Test
  void aVerifierKeepsWorkingWhenNoReaderWaits() throws IOException {
    // The only delivery is never read, and the run goes on for seconds after it.
    Rows idle = new Rows().mail(0, "ann@x", "bo@y").mail(3, "ann@x", "cy@x");
    for (Run run : replay(idle, costing(1, 1)).runs()) {
      assertWhole(run);
      assertEquals(1, run.verified());
      assertNull(run.overload(), run.mode().name());
    }
  }

  /** An M/D/1 queue at a load of 0.6 takes 1.75 service times, on average. */
  @Test
  void agreesWithQueueingTheory() throws IOException {
    Trace trace = poisson(30_000, 60);
    assertEquals(
        17.5,
        replay(trace, costing(10, 0, SignMode.SIMPLE)).runs().get(0).signLatency().mean(),
        0.7);
    assertEquals(
        17.5, replay(trace, costing(0, 10, SignMode.SIMPLE)).runs().get(0).latency().mean(), 0.7);
  }

  @Test
  void splicingHoldsWhereMerkleOverloads() throws IOException {
    List<Run> runs =
        replay(poisson(10_000, 1_000), costing(0.1, 1.72, SignMode.MERKLE, SignMode.SPLICED))
            .runs();
    assertEquals(Stage.VERIFYING, runs.get(0).overload().stage());
    assertNull(runs.get(1).overload());
    assertTrue(runs.get(1).publicKeyChecks() < 0.6 * runs.get(1).forced());
    runs.forEach(ReplayTest::assertWhole);
  }

  @Test
  void overloadShowsInATraceTooShortForAWaitOfASecond() throws IOException {
    Run run = replay(poisson(1_500, 1_500), costing(1, 0, SignMode.SIMPLE)).runs().get(0);
    assertTrue(run.signLatency().max() < 1_000);
    assertEquals(Stage.SIGNING, run.overload().stage());
  }

  @Test
  void aLongDelayChoosesVirtualTime() throws IOException {
    Scenario slow =
        new Scenario().modes(List.of(SignMode.SIMPLE)).links(Duration.ofHours(1), 0, 0, 0);
    assertTrue(replay(poisson(2, 100), slow).basis().virtualTime());
  }

  @Test
  void aHopelessRunIsCutShortAndSaysSo() throws IOException {
    Run run = replay(poisson(20_000, 100), costing(40, 0, SignMode.SIMPLE)).runs().get(0);
    assertEquals(Stage.SIGNING, run.overload().stage());
    assertTrue(run.overload().cutShort() && run.overload().seconds() < 3 && run.seconds() < 100);
    assertTrue(run.messages() < 20_000 && run.unanswered() >= run.messages() - run.signatures());
  }

  @Test
  void aKeyServiceIsHeldToItsTerms() throws IOException {
    Trace trace = poisson(10_000, 1_000);
    Run capped =
        replay(trace, costing(0, 0, SignMode.SPLICED).sealLatency(ofMillis(50)).sealsPerSecond(10))
            .runs()
            .get(0);
    assertEquals(10, capped.seals() / capped.seconds(), 0.3);
    assertEquals(50 + 100 / 2.0, capped.signLatency().mean(), 2);
    Run serial =
        replay(trace, costing(0, 0, SignMode.SPLICED).sealLatency(ofMillis(50)).sealsInFlight(2))
            .runs()
            .get(0);
    assertEquals(40, serial.seals() / serial.seconds(), 1);
    assertWhole(capped);
    assertWhole(serial);
  }

  private static Scenario rough(Scenario scenario) {
    return scenario.links(ofMillis(20), 0.1, 0.2, 0.1);
  }

  @Test
  void rejectsEveryForgeryOnRoughLinksAndRepeatsExactly() throws IOException {
    long sent = replay(WAVES, costing(1, 1, SignMode.MERKLE).copies(2)).runs().get(0).deliveries();
    for (StreamChoice stream : StreamChoice.values()) {
      Replay replay = replay(WAVES, rough(costing(20, 1)).copies(2).stream(stream));
      for (Run run : replay.runs()) {
        assertWhole(run);
        assertEquals(sent, run.deliveries() + run.lost());
        assertEquals(stream == StreamChoice.SERVER ? sent : run.messages(), run.signatures());
        assertEquals(0.1, (double) run.lost() / sent, 0.02);
        assertEquals(0.1, (double) run.forged() / run.deliveries(), 0.02);
      }
      assertEquals(List.of(), replay.basis().measured());
      assertEquals(replay, replay(WAVES, rough(costing(20, 1)).copies(2).stream(stream)));
      assertNotEquals(
          replay.runs(),
          replay(WAVES, rough(costing(20, 1)).copies(2).stream(stream).seed(2)).runs());
    }
  }

  @Test
  void bundlesCarryTheSameTrafficInFewerBytes() throws IOException {
    UnaryOperator<Scenario> busy =
        scenario -> rough(scenario).servers(3).speed(100).duration(ofMillis(600));
    Run single =
        replay(
                WAVES,
                busy.apply(costing(0.1, 0.1, SignMode.MERKLE)).copies(8).sealsPerSecond(20).stream(
                    StreamChoice.SERVER))
            .runs()
            .get(0);
    for (boolean virtual : new boolean[] {true, false}) {
      Scenario scenario = virtual ? costing(0.1, 0.1) : new Scenario();
      scenario.modes(List.of(SignMode.MERKLE, SignMode.SPLICED)).virtualTime(virtual);
      busy.apply(scenario).links(ofMillis(1), 0.1, 0, 0.3).copies(8).sealsPerSecond(20).bundles();
      for (Run run : replay(WAVES, scenario).runs()) {
        assertWhole(run);
        assertEquals(single.signatures(), run.signatures());
        assertEquals(single.deliveries() + single.lost(), run.deliveries() + run.lost());
        assertTrue(run.rejected() > 5 && run.lost() > 0);
        assertTrue(run.signatureBytes() < single.signatureBytes() / 4, "" + run.signatureBytes());
      }
    }
  }

  @Test
  void aBundleInSimpleModeHasASealForEachMessage() throws IOException {
    Run run =
        replay(poisson(500, 5_000), costing(0.01, 0.01, SignMode.SIMPLE).bundles()).runs().get(0);
    assertWhole(run);
    assertEquals(List.of(500L, 500L), List.of(run.seals(), run.publicKeyChecks()));
  }

  @Test
  void playsTenThousandServers() throws IOException {
    Run run =
        replay(WAVES, costing(1, 1, SignMode.SPLICED).servers(10_000).copies(10)).runs().get(0);
    assertWhole(run);
    assertTrue(run.verified() > run.messages());
  }

  @Test
  void realTimeGivesTheSameTrafficWithRealKeys() throws IOException {
    Duration length = ofMillis(200);
    Replay virtual =
        replay(
            WAVES,
            rough(
                new Scenario()
                    .speed(500)
                    .duration(length)
                    .hashCost(ofNanos(100))
                    .virtualTime(true)));
    Replay measured =
        replay(
            WAVES,
            new Scenario()
                .speed(500)
                .duration(length)
                .links(ofMillis(20), 0.1, 0, 0.1)
                .modes(List.of(SignMode.SPLICED)));
    assertTrue(virtual.basis().virtualTime());
    assertFalse(measured.basis().virtualTime());
    Run run = measured.runs().get(0);
    Run modelled = virtual.runs().get(2);
    assertWhole(run);
    assertNotNull(run.generatorLag());
    assertNull(modelled.generatorLag());
    assertTrue(run.rejected() > 10 && run.publicKeyChecks() > 0);
    assertEquals(
        List.of(modelled.messages(), modelled.deliveries(), modelled.forced(), modelled.forged()),
        List.of(run.messages(), run.deliveries(), run.forced(), run.forged()));
  }

  @Test
  void refusesWhatCannotBePlayed() {
    Rows oneDomain = new Rows().mail(0, "1@a", "2@a");
    assertRefused("same domain", oneDomain, new Scenario().serversByDomain());
    assertRefused("not every user", WAVES, new Scenario().serversByDomain());
    assertRefused("room for 256", WAVES, new Scenario().servers(257).virtualTime(false));
    assertRefused("only in virtual time", WAVES, costing(1, 1).virtualTime(false));
    assertRefused(
        "hundred years",
        new Rows().chat(0, null, null).chat(1e7, null, null),
        new Scenario().speed(0.001));
  }

  @Test
  void anEmptyListOfModesIsRefusedByName() {
    Exception e =
        assertThrows(IllegalArgumentException.class, () -> new Scenario().modes(List.of()));
    assertEquals("mode must name at least one mode", e.getMessage());
  }

  private static void assertRefused(String why, Trace trace, Scenario scenario) {
    String message =
        assertThrows(ReplayException.class, () -> replay(trace, scenario)).getMessage();
    assertTrue(message.contains(why), message);
  }
}
