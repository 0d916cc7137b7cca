package org.splicesig.cosign.sim;

import java.time.Duration;
import java.util.Map;
import java.util.Random;
import org.splicesig.cosign.round.CosiLeader;

/** Round figures for tests. Every time in these tests is virtual. */
final class Worlds {
  static final MemberCosts COSTS =
      new MemberCosts(ms(2), ms(1), Duration.ofNanos(3000), Duration.ofNanos(1000), ms(5));
  static final Duration TRIP = ms(200);
  static final Duration HOP = ms(1000);
  static final Duration TIMEOUT = ms(120_000);

  private Worlds() {}

  static Duration ms(long millis) {
    return Duration.ofMillis(millis);
  }

  static Simulation group(int members) {
    return Simulation.of(members, COSTS).roundTrip(TRIP).patience(HOP).timeout(TIMEOUT);
  }

  /** A link carries a byte in a microsecond. */
  static RoundSetup setup(int members, int threshold, Map<Integer, WitnessFault> faults) {
    return new RoundSetup(
        new CosiLeader.Goal(members, threshold, TIMEOUT.toNanos()),
        COSTS,
        Geography.uniform(TRIP),
        8_000_000,
        faults,
        HOP.toNanos(),
        96,
        false,
        0);
  }

  static SimulatedGroup<Long> world(RoundSetup setup) {
    return new SimulatedGroup<>(setup, new FakeSignatures(setup.goal().members(), new Random(1)));
  }
}
