package org.splicesig.cosign.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.cosign.sim.Worlds.HOP;
import static org.splicesig.cosign.sim.Worlds.TIMEOUT;
import static org.splicesig.cosign.sim.Worlds.TRIP;
import static org.splicesig.cosign.sim.Worlds.group;
import static org.splicesig.cosign.sim.Worlds.ms;
import static org.splicesig.cosign.sim.Worlds.setup;

import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;
import org.splicesig.cosign.Absence;
import org.splicesig.cosign.Absence.Cause;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.cosign.round.Cosi;
import org.splicesig.cosign.round.CosiRelay;
import org.splicesig.cosign.round.RoundOutcome;

/** The simulator itself fails any round that ends twice, never, or with an invalid sum. */
class CosiFaultsTest {
  private static final Map<WitnessFault, Cause> NEVER_SIGN =
      Map.of(
          WitnessFault.DEAD, Cause.SLOW,
          WitnessFault.REFUSING, Cause.REFUSED,
          WitnessFault.INVALID, Cause.LYING,
          WitnessFault.OVERREACHING, Cause.LYING);

  private final BitSet suspects = new BitSet();

  private static final Cosi.Terms BINARY = new Cosi.Terms(2, HOP.toNanos());

  private static void assertFair(RoundResult result) {
    Supplier<String> story =
        () -> result.usage().size() + " members: " + result.faults() + " " + result.absences();
    Map<Integer, Cause> firstHand = new HashMap<>();
    BitSet signers = new BitSet();
    result.signers().forEach(signers::set);
    for (Absence absence : result.absences()) {
      if (absence.reporter() == 0) {
        firstHand.put(absence.member(), absence.cause());
      } else {
        assertTrue(signers.get(absence.member()), story);
      }
    }
    for (int member = 0; member < result.usage().size(); member++) {
      WitnessFault fault = result.faults().get(member);
      Cause named = firstHand.get(member);
      if (fault == null || fault == WitnessFault.BLAMING) {
        assertTrue(signers.get(member) && named == null, story);
      } else if (NEVER_SIGN.containsKey(fault)) {
        assertFalse(signers.get(member), story);
        assertEquals(NEVER_SIGN.get(fault), named, story);
      } else if (fault == WitnessFault.DROPPING) {
        assertTrue(signers.get(member), story);
      } else {
        assertEquals(signers.get(member) ? null : Cause.SLOW, named, story);
      }
    }
  }

  @Test
  void eachFaultAtEachPlace() {
    for (int members = 2; members <= 17; members++) {
      for (int branching = 2; branching <= 4; branching++) {
        for (int member = 1; member < members; member++) {
          for (WitnessFault fault : WitnessFault.values()) {
            Simulation group = group(members).branching(branching).faultAt(member, fault);
            RoundResult result = group.threshold(members - 1).run();
            assertTrue(result.completed());
            assertFair(result);
          }
        }
      }
    }
  }

  @Test
  void eachPairOfFaultsInThreeLevels() {
    for (int first = 1; first < 10; first++) {
      for (int second = first + 1; second < 10; second++) {
        for (WitnessFault a : WitnessFault.values()) {
          for (WitnessFault b : WitnessFault.values()) {
            assertFair(
                group(10).branching(2).threshold(1).faultAt(first, a).faultAt(second, b).run());
          }
        }
      }
    }
  }

  @Test
  void manyFaultsInLargeGroups() {
    Random random = new Random(6);
    for (int seed = 0; seed < 40; seed++) {
      Simulation group =
          Simulation.of(50 + random.nextInt(600), Worlds.COSTS)
              .seed(seed)
              .branching(seed % 8 == 0 ? Simulation.MAX_MEMBERS : 2 + random.nextInt(20))
              .timeout(TIMEOUT)
              .slowness(ms(random.nextInt(4000)))
              .threshold(1);
      double most = random.nextDouble() / WitnessFault.values().length;
      for (WitnessFault fault : WitnessFault.values()) {
        group.fault(fault, most * random.nextDouble());
      }
      assertFair(group.run());
    }
  }

  @Test
  void aRelayThatDropsItsSubtreeIsNamedByItsParent() {
    RoundResult result =
        group(15)
            .branching(2)
            .faultAt(1, WitnessFault.DROPPING)
            .faultAt(9, WitnessFault.DROPPING)
            .run();
    assertTrue(result.completed());
    String detail = "it left out members below it";
    assertEquals(
        List.of(new Absence(1, Cause.LYING, detail, 0), new Absence(9, Cause.LYING, detail, 8)),
        result.absences());
  }

  /** Runs a round whose leader remembers the {@link #suspects} of this test's earlier rounds. */
  private RoundResult round(RoundSetup setup) {
    SimulatedGroup<Long> world = Worlds.world(setup);
    new CosiSimulator<>(world, BINARY).lead(suspects);
    return world.run();
  }

  @Test
  void falseBlameNamesItsSourceAndMakesNoSuspect() {
    RoundResult result = round(setup(7, 7, Map.of(1, WitnessFault.BLAMING)));
    assertTrue(result.completed());
    assertEquals(
        List.of(new Absence(2, Cause.LYING, "", 1), new Absence(3, Cause.LYING, "", 1)),
        result.absences());
    assertTrue(suspects.isEmpty());
  }

  @Test
  void belowTheThresholdItWaitsForTheSilentUntilItsDeadline() {
    RoundResult result =
        group(7)
            .branching(2)
            .threshold(5)
            .faultAt(1, WitnessFault.DEAD)
            .faultAt(3, WitnessFault.INVALID)
            .faultAt(6, WitnessFault.REFUSING)
            .run();
    assertFalse(result.completed());
    assertEquals(TIMEOUT.plus(Worlds.COSTS.sign()), result.latency());
    assertFair(result);
  }

  @Test
  void itGivesUpEarlyWhenTheSilentCouldNotHelp() {
    RoundResult result =
        group(7).faultAt(1, WitnessFault.DEAD).faultAt(2, WitnessFault.REFUSING).run();
    assertFalse(result.completed());
    assertEquals(HOP.plus(Worlds.COSTS.sign()), result.latency());
    assertFair(result);
  }

  @Test
  void itEndsOnceWhereverTheDeadlineFalls() {
    for (int millis = 0; millis < 6000; millis += 50) {
      Simulation group = group(20).branching(2).timeout(ms(millis)).seed(millis);
      RoundResult result =
          group.fault(WitnessFault.DEAD, 0.1).fault(WitnessFault.INVALID, 0.1).run();
      assertFalse(result.completed());
      assertTrue(result.latency().compareTo(ms(millis + 50)) < 0);
    }
  }

  @Test
  void aLateAnswerRescuesARound() {
    for (int member = 1; member < 7; member++) {
      Simulation group =
          group(7).branching(2).slowness(ms(9000)).faultAt(member, WitnessFault.SLOW);
      RoundResult rescued = group.run();
      assertTrue(rescued.completed());
      assertEquals(List.of(), rescued.absences());
      assertFalse(group.threshold(6).run().signers().contains(member));
    }
  }

  @Test
  void aFaultDelaysOneRoundAndNotTheNext() {
    for (WitnessFault fault : List.of(WitnessFault.DEAD, WitnessFault.SLOW)) {
      for (int member = 1; member < 15; member++) {
        Simulation group = group(15).branching(2).threshold(10).slowness(ms(9000));
        List<RoundResult> rounds = group.faultAt(member, fault).run(3);
        assertTrue(rounds.get(0).latency().compareTo(HOP) > 0);
        for (RoundResult later : rounds.subList(1, 3)) {
          assertTrue(later.latency().compareTo(TRIP.multipliedBy(4)) < 0);
          assertFair(later);
        }
      }
    }
  }

  @Test
  void aSuspectIsClearedOnItsReturn() {
    assertFair(round(setup(15, 10, Map.of(1, WitnessFault.DEAD, 12, WitnessFault.INVALID))));
    assertEquals("{1, 12}", suspects.toString());
    assertEquals(15, round(setup(15, 10, Map.of())).signers().size());
    assertTrue(suspects.isEmpty());
  }

  @Test
  void anOldRoundsDeadlineDoesNotUndoAReturn() {
    SimulatedGroup<Long> world = Worlds.world(setup(3, 2, Map.of(1, WitnessFault.DEAD)));
    new CosiSimulator<>(world, BINARY).lead(suspects);
    world.node(0).after(5 * HOP.toNanos(), () -> suspects.flip(1));
    assertTrue(world.run().completed());
    assertTrue(suspects.isEmpty());
  }

  @Test
  void aRelayIsNotMadeToAskItselfOrTheLeader() {
    SimulatedGroup<Long> world = Worlds.world(setup(3, 1, Map.of()));
    BitSet asked = new BitSet();
    Cosi.Network<Long> network =
        (member, subtree, timeout, answer) -> {
          asked.set(member);
          asked.or(subtree);
        };
    new CosiRelay<>(
            world.signature(1),
            BINARY,
            world.scheme(1),
            network,
            world.node(1),
            reply -> {
              Contribution<Long> total = reply.contribution();
              assertNotNull(total);
              world.finish(new RoundOutcome<>(total, reply.absences()));
            })
        .start(BitSet.valueOf(new long[] {0b111}));
    assertEquals(List.of(new Absence(2, Cause.SLOW, "", 1)), world.run().absences());
    assertEquals("{2}", asked.toString());
  }
}
