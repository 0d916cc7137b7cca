package org.splicesig.cosign.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.cosign.sim.Worlds.COSTS;
import static org.splicesig.cosign.sim.Worlds.ms;

import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.cosign.Protocol;

/** The simulator itself fails a round in which an honest node errs in its sum or its blame. */
class HandelSimulatorTest {
  private static Simulation handel(int members) {
    return Simulation.of(members, COSTS).protocol(Protocol.HANDEL).seed(members);
  }

  private static RoundResult assertAllFinish(Simulation group) {
    RoundResult result = group.run();
    long faulty =
        result.faults().values().stream().filter(fault -> fault != WitnessFault.SLOW).count();
    assertTrue(result.completed());
    assertEquals(
        result.usage().size() - faulty,
        result.finishes().stream().filter(MemberResult::reached).count());
    return result;
  }

  @Test
  void everySizeGathersEverybody() {
    for (int members = 1; members <= 40; members++) {
      assertEquals(members, assertAllFinish(handel(members)).signers().size());
      assertEquals(members, assertAllFinish(handel(members).completeGraph()).signers().size());
    }
  }

  @Test
  void theBarestMajoritySuffices() {
    assertAllFinish(handel(200).threshold(102).fault(WitnessFault.DEAD, 0.49));
  }

  @ParameterizedTest
  @EnumSource(WitnessFault.class)
  void aQuarterCannotStopAMajority(WitnessFault fault) {
    Simulation group = handel(100).threshold(51).fault(fault, 0.25);
    assertAllFinish(group);
    assertAllFinish(group.threshold(75));
    assertAllFinish(group.completeGraph());
  }

  @Test
  void aForgerCostsChecksButOnlyOneEach() {
    Simulation group = handel(100).threshold(51);
    double silent = checks(group.fault(WitnessFault.DEAD, 0.25).run());
    double forging =
        checks(group.fault(WitnessFault.DEAD, 0).fault(WitnessFault.INVALID, 0.25).run());
    assertTrue(forging > silent + 15 && forging < silent + 26, silent + " and " + forging);
  }

  private static double checks(RoundResult result) {
    return result.untilFinished(MemberUsage::checks).getAverage();
  }

  @Test
  void lostNotesAreMadeUpFor() {
    for (int members : new int[] {3, 4, 7, 20, 100}) {
      assertAllFinish(handel(members).loss(0.4));
      assertAllFinish(
          handel(members).loss(0.4).faultAt(1, WitnessFault.DEAD).threshold(members - 1));
    }
    assertEquals(1, handel(9).loss(1).run().finishes().get(0).usage().checks());
  }

  @Test
  void anUnreachableThresholdEndsWithAllThatThereIs() {
    Simulation group = handel(30).fault(WitnessFault.DEAD, 0.2).fault(WitnessFault.INVALID, 0.1);
    for (RoundResult result : List.of(group.run(), group.completeGraph().run())) {
      assertFalse(result.completed() || result.finishes().stream().anyMatch(MemberResult::reached));
      assertEquals(21, result.signers().size());
      assertEquals(21, result.finishes().size());
    }
  }

  @Test
  void theSeedDecidesAll() {
    Simulation group = handel(100).threshold(51).fault(WitnessFault.INVALID, 0.2).loss(0.1);
    RoundResult first = group.run();
    assertEquals(first, group.run());
    assertNotEquals(first.finishes(), group.seed(1).run().finishes());
  }

  @Test
  void realSignaturesGiveTheSameResult() {
    Simulation group =
        handel(64).threshold(60).faultAt(5, WitnessFault.INVALID).faultAt(9, WitnessFault.DROPPING);
    assertEquals(assertAllFinish(group), group.realBls(true).run());
  }

  @Test
  void eightTimesTheNodesSendUnderThreeTimesAsMuchEach() {
    assertTrue(bytes(handel(400)) < 3 * bytes(handel(50)));
    assertTrue(bytes(handel(400).completeGraph()) > 7 * bytes(handel(50).completeGraph()));
  }

  private static double bytes(Simulation group) {
    return group.run().inAll(MemberUsage::bytesSent).getAverage();
  }

  @Test
  void aRoundTakesTheSumOfItsSteps() {
    // The leader signs (1); half a trip (100); two checks, signing and the journal (10); half a
    // trip; a check (2). The leader's own check is half a trip later still.
    RoundResult three = handel(3).roundTrip(ms(200)).run();
    assertEquals(213, three.finishes().get(1).time().toMillis());
    assertEquals(315, three.latency().toMillis());

    // The same, with a check for each of the other 48 witnesses.
    Simulation graph = handel(50).roundTrip(ms(200)).megabitsPerSecond(100_000).completeGraph();
    MemberResult witness = graph.run().finishes().get(1);
    assertEquals(211 + 2 * 48, witness.time().toMillis());
    assertEquals(2 + 48, witness.usage().checks());
    assertEquals(49, witness.usage().messagesSent());
    assertFalse(graph.timeout(ms(250)).run().completed());
  }

  @Test
  void tooManyMembersAreRefused() {
    assertThrows(IllegalArgumentException.class, handel(Simulation.MAX_MESHED_MEMBERS + 1)::run);
  }
}
