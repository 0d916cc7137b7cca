package org.splicesig.cosign.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.cosign.sim.Worlds.group;
import static org.splicesig.cosign.sim.Worlds.ms;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;
import org.junit.jupiter.api.io.TempDir;

class SimulationTest {
  @Test
  void aRoundTakesTheSumOfItsSteps() {
    // The leader signs (1); a trip (200); two checks, signing and the journal (10); a check (2).
    assertEquals(213, group(2).run().latency().toMillis());
    assertEquals(1, group(1).run().latency().toMillis());
  }

  @Test
  void aTreeSparesItsRoot() {
    RoundResult tree = group(2048).run();
    RoundResult star = group(2048).branching(2048).run();
    assertTrue(tree.completed() && star.completed());
    assertEquals(16, tree.leader().checks());
    assertEquals(2047, star.leader().checks());
    assertEquals(3, tree.latency().dividedBy(Worlds.TRIP));
    assertTrue(star.latency().compareTo(star.leader().cpu()) > 0);
    assertEquals(2 * 2047 / 2048.0, tree.inAll(MemberUsage::messagesSent).getAverage(), 1e-9);
    assertEquals(
        tree.inAll(MemberUsage::bytesSent).getSum(),
        tree.inAll(MemberUsage::bytesReceived).getSum());
  }

  @Test
  void theSeedDecidesAll() {
    Simulation group =
        Simulation.of(100, Worlds.COSTS).threshold(50).fault(WitnessFault.DEAD, 0.29);
    RoundResult first = group.run();
    assertEquals(29, first.faults().size());
    assertEquals(first, group.run());
    assertNotEquals(first.faults(), group.seed(1).run().faults());
  }

  @Test
  void realSignaturesGiveTheSameResult() {
    Simulation group = Simulation.of(40, Worlds.COSTS).branching(3).threshold(20);
    for (WitnessFault fault : WitnessFault.values()) {
      group.fault(fault, 0.05);
    }
    RoundResult tokens = group.run();
    assertTrue(tokens.completed());
    assertEquals(tokens, group.realBls(true).run());
  }

  @Test
  void measuringLeavesNoFile(@TempDir Path starory) throws IOException {
    MemberCosts costs = MemberCostMeter.measure(starory, ms(1));
    assertTrue(Simulation.of(10, costs).timeout(ms(3_600_000)).run().completed());
    assertEquals(0, starory.toFile().list().length);
  }

  @Test
  void badSettingsAreRefused() {
    for (Executable bad :
        List.<Executable>of(
            () -> group(0),
            () -> group(Simulation.MAX_MEMBERS + 1),
            () -> group(5).threshold(6),
            () -> group(5).branching(1),
            () -> group(5).megabitsPerSecond(0),
            () -> group(5).roundTrip(ms(-1)),
            () -> group(5).timeout(ms(Long.MAX_VALUE)),
            () -> group(5).faultAt(0, WitnessFault.DEAD),
            () -> group(5).fault(WitnessFault.DEAD, Double.NaN),
            () -> group(5).fault(WitnessFault.DEAD, 1).run(),
            () -> group(5).run(0),
            () -> new MemberCosts(ms(-1), ms(0), ms(0), ms(0), ms(0)))) {
      assertThrows(IllegalArgumentException.class, bad);
    }
  }
}
