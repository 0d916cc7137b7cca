package org.splicesig.replay;

import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.SignMode;
import org.splicesig.replay.result.Run;
import org.splicesig.replay.result.StreamChoice;
import org.splicesig.replay.traffic.Homes;
import org.splicesig.replay.traffic.IndexedTrace;
import org.splicesig.replay.traffic.StatelessRandom;

/** A load far below capacity is never overloaded, in any mode and by either clock. */
class LightLoadTest {
  /** A busy machine can make a real run late but never early, so one that keeps up is proof. */
  private static final int REAL_ATTEMPTS = 20;

  enum Shape {
    ONE_ROW,
    IDLE_GAPS,
    BURSTS,
    NO_READER_ONLINE,
    LATE_LOGINS,
    MANY_SERVERS,
    ONE_SERVICE,
    REMOTE_KEY
  }

  /** Up to six bursts of up to five messages, from ten seconds to a week apart. */
  private static Rows trace(Shape shape, Random random) {
    Rows rows = new Rows();
    boolean unread = shape == Shape.NO_READER_ONLINE || shape == Shape.LATE_LOGINS;
    double at = 0;
    for (int left = shape == Shape.ONE_ROW ? 1 : 2 + random.nextInt(5); left > 0; left--) {
      int burst = shape == Shape.ONE_ROW || shape == Shape.IDLE_GAPS ? 1 : 1 + random.nextInt(5);
      for (int i = 0; i < (shape == Shape.BURSTS ? 5 : burst); i++) {
        String sender = "writer" + random.nextInt(4);
        if (unread || random.nextBoolean()) {
          rows.mail(at, sender, (unread ? "reader" : "writer") + random.nextInt(4));
        } else {
          rows.chat(at, sender, "room" + random.nextInt(2));
        }
      }
      at += 10 << random.nextInt(17);
      if (shape == Shape.LATE_LOGINS) {
        String reader = "reader" + random.nextInt(4);
        rows.login(at - 5, reader).logoff(at - 4, reader);
      }
    }
    return rows;
  }

  private static Scenario scenario(Shape shape, Random random) {
    Scenario scenario =
        ReplayTest.costing(0.1, 0.2).seed(random.nextLong()).stream(
            random.nextBoolean() ? StreamChoice.SERVER : StreamChoice.CONVERSATION);
    if (shape == Shape.REMOTE_KEY) {
      scenario.sealLatency(ofMillis(2 + random.nextInt(8)));
      if (random.nextBoolean()) {
        scenario.sealsPerSecond(500);
      }
    }
    return scenario;
  }

  private static int servers(Shape shape, Random random, int many) {
    return switch (shape) {
      case ONE_SERVICE -> 1;
      case MANY_SERVERS -> many;
      default -> 2 + random.nextInt(3);
    };
  }

  /** Plays without a {@link Replayer}, which would spend seconds measuring costs for real time. */
  private static List<Run> play(Rows rows, Scenario scenario, int servers) throws IOException {
    IndexedTrace trace = new IndexedTrace(rows, scenario.maxGapNanos);
    Homes homes = Homes.dealt(trace, servers, new StatelessRandom(scenario.seed));
    return new ReplayRun(trace, homes, scenario, done -> {})
        .embedded(new ScenarioKeys(scenario))
        .runs();
  }

  private static void assertKeptUp(Run run, int seed) {
    String which = run.mode() + ", seed " + seed;
    assertNull(run.overload(), which);
    assertEquals(0, run.unanswered(), which);
    assertEquals(run.deliveries(), run.verified(), which);
    assertEquals(run.forged(), run.rejected(), which);
  }

  @ParameterizedTest
  @EnumSource
  void virtualTimeKeepsUp(Shape shape) throws IOException {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(StatelessRandom.mix(seed, shape.name().hashCode()));
      Scenario scenario = scenario(shape, random).copies(1 + random.nextInt(3));
      if (random.nextBoolean()) {
        scenario.links(Duration.ofSeconds(random.nextInt(100)), 0.2, 0.3, 0.2);
      }
      if (shape == Shape.REMOTE_KEY && random.nextBoolean()) {
        scenario.sealLatency(ofMillis(300)).sealsPerSecond(50);
      }
      for (Run run : play(trace(shape, random), scenario, servers(shape, random, 1_000))) {
        assertKeptUp(run, seed);
        if (shape == Shape.ONE_SERVICE) {
          assertEquals(run.messages(), run.signatures());
          assertEquals(run.messages(), run.verified() + run.lost());
        }
      }
    }
  }

  @ParameterizedTest
  @EnumSource
  void realTimeAgrees(Shape shape) throws IOException {
    for (int seed = 0; seed < 2; seed++) {
      Random random = new Random(StatelessRandom.mix(seed, shape.name().hashCode()));
      Rows rows = trace(shape, random);
      Scenario scenario = scenario(shape, random).maxGap(ofMillis(5));
      int servers = servers(shape, random, 16);
      for (SignMode mode : SignMode.values()) {
        scenario.modes(List.of(mode));
        Run virtual = play(rows, scenario.virtualTime(true), servers).get(0);
        Run real = play(rows, scenario.virtualTime(false), servers).get(0);
        for (int i = 1; i < REAL_ATTEMPTS && real.overload() != null; i++) {
          real = play(rows, scenario, servers).get(0);
        }
        assertKeptUp(virtual, seed);
        assertKeptUp(real, seed);
        assertEquals(counts(virtual), counts(real), mode + ", seed " + seed);
      }
    }
  }

  private static List<Long> counts(Run run) {
    return List.of(run.messages(), run.signatures(), run.verified(), run.forced());
  }
}
