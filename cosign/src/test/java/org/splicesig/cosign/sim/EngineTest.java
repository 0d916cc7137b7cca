package org.splicesig.cosign.sim;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.cosign.round.RoundOutcome;

class EngineTest {
  private record Ran(long time, int serial) {}

  private final SimulatedGroup<Long> world =
      Worlds.world(Worlds.setup(5, 1, Map.of(3, WitnessFault.DEAD, 4, WitnessFault.SLOW)));
  private final RoundOutcome<Long> alone = new RoundOutcome<>(world.signature(0), List.of());
  private final List<Long> millis = new ArrayList<>();

  private void note() {
    millis.add(world.node(0).nanoTime() / 1_000_000);
  }

  private RoundResult run() {
    world.finish(alone);
    return world.run();
  }

  @Test
  void eventsRunByTimeAndThenInTheOrderGiven() {
    VirtualEventQueue events = new VirtualEventQueue();
    Random random = new Random(1);
    List<Ran> given = new ArrayList<>();
    List<Ran> ran = new ArrayList<>();
    Runnable breed =
        new Runnable() {
          @Override
          public void run() {
            for (int i = 0; i < 3 && given.size() < 20_000; i++) {
              Ran next = new Ran(events.now() + random.nextInt(50), given.size());
              given.add(next);
              events.at(
                  next.time,
                  () -> {
                    ran.add(new Ran(events.now(), next.serial));
                    run();
                  });
            }
          }
        };
    breed.run();
    events.run();
    given.sort(Comparator.comparingLong(Ran::time));
    assertEquals(20_000, ran.size());
    assertEquals(given, ran);
  }

  @Test
  void checksTakeTurnsOnOneProcessor() {
    SimulatedMachine node = world.node(0);
    node.charge(10_000_000);
    for (int i = 0; i < 3; i++) {
      node.check(() -> true, valid -> note());
    }
    assertEquals(new MemberUsage(Worlds.ms(16), 3, 0, 0, 0), run().leader());
    assertEquals(List.of(12L, 14L, 16L), millis);
  }

  @Test
  void messagesQueueToLeave() {
    world.send(0, 1, 10_000, this::note);
    world.send(0, 2, 10_000, this::note);
    assertEquals(20_000, run().leader().bytesSent());
    assertEquals(List.of(110L, 120L), millis);
  }

  @Test
  void messagesQueueToArrive() {
    world.send(1, 0, 10_000, this::note);
    world.send(2, 0, 10_000, this::note);
    assertEquals(20_000, run().leader().bytesReceived());
    assertEquals(List.of(110L, 120L), millis);
  }

  @Test
  void theDeadHearNothingAndTheSlowLagBothWays() {
    world.send(0, 3, 1, this::note);
    world.send(0, 4, 1, () -> world.send(4, 0, 1, this::note));
    assertEquals(2, run().leader().messagesSent());
    assertEquals(List.of(1200L), millis);
  }

  @Test
  void aRoundMustEndOnceAndValidly() {
    assertThrows(AssertionError.class, world::run);
    Contribution<Long> forged = new Contribution<>(alone.total().signers(), 7L);
    assertThrows(AssertionError.class, () -> world.finish(new RoundOutcome<>(forged, List.of())));
    world.finish(alone);
    assertThrows(AssertionError.class, () -> world.finish(alone));
  }

  @Test
  void aTokenIsValidForItsOwnSignersAlone() {
    FakeSignatures tokens = new FakeSignatures(6, new Random(1));
    for (long signed = 1; signed < 64; signed++) {
      long sum = BitSet.valueOf(new long[] {signed}).stream().mapToLong(tokens::sign).sum();
      for (long claimed = 0; claimed < 128; claimed++) {
        assertEquals(claimed == signed, tokens.verify(BitSet.valueOf(new long[] {claimed}), sum));
      }
    }
    assertFalse(tokens.verify(new BitSet(), 0L));
  }

  @Test
  void regionsAreAsFarApartAsPublished() {
    assertEquals(81, Regions.roundTripMillis(0, 1));
    assertEquals(282, Regions.roundTripMillis(8, 5));
    assertEquals(12, Regions.roundTripMillis(9, 10));
    Geography.Delays delays = Regions.place(200, new Random(1));
    long longest = 0;
    for (int pair = 0; pair < 200 * 200; pair++) {
      longest = Math.max(longest, delays.oneWayNanos(pair / 200, pair % 200));
      assertTrue(delays.oneWayNanos(pair / 200, pair % 200) > 0);
    }
    assertEquals(141_000_000, longest);
  }
}
