package org.splicesig.group;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.UUID;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.splicesig.races.Race;

class EpochLocksRaces {
  @Test
  void oneThreadAtATimeHasAnEpoch() throws Exception {
    UUID tree = new UUID(1, 1);
    Race.explore(
        () -> {
          EpochLocks turns = new EpochLocks();
          AtomicInteger inside = new AtomicInteger();
          Race.Step turn =
              () -> {
                turns.begin(tree);
                int others = inside.getAndIncrement();
                inside.decrementAndGet();
                turns.end(tree);
                assertEquals(0, others);
              };
          turns.begin(tree);
          Race.Step handOverAndComeBack =
              () -> {
                turns.end(tree);
                turn.run();
              };
          return Race.of(handOverAndComeBack, turn);
        },
        "java.util.concurrent.ConcurrentHashMap");
  }
}
