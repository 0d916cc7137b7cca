package org.splicesig.threshold.protocol;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.Test;

/** What the store holds at each moment is what a crash would leave. */
class BansTest {
  private final List<String> events = new ArrayList<>();
  private int failingSave = -1;
  private final Bans bans = new Bans(Set.of(), this::save);

  private void save(Bans.State state) throws IOException {
    if (failingSave-- == 0) {
      throw new IOException("no space");
    }
    events.add(
        "banned " + new TreeSet<>(state.banned()) + " checking " + new TreeSet<>(state.checking()));
  }

  private void check(boolean passes) throws ProtocolAbortException {
    try (Bans.Checks checks = bans.begin(List.of(2))) {
      checks.guard(2, Check.EXTENSION, () -> events.add("check") && passes);
    }
  }

  @Test
  void aPeerIsMarkedFromBeforeItsCheckUntilAfterItsBan() {
    assertThrows(ProtocolAbortException.class, () -> check(false));
    assertEquals(
        List.of(
            "banned [] checking [2]", "check", "banned [2] checking [2]", "banned [2] checking []"),
        events);
  }

  @Test
  void aMarkThatCannotBeStoredStopsTheCheckAndBansNobody() {
    failingSave = 0;
    assertFalse(assertThrows(ProtocolAbortException.class, () -> check(false)).isBan());
    assertEquals(List.of(), events);
    assertFalse(bans.isHealthy());
  }

  @Test
  void aBanThatCannotBeStoredLeavesTheMark() {
    failingSave = 1;
    assertEquals(2, assertThrows(ProtocolAbortException.class, () -> check(false)).peer());
    assertEquals(List.of("banned [] checking [2]", "check"), events);
  }

  @Test
  void anErrorInACheckLeavesTheMarkAndAllowsNoOtherGuess() throws ProtocolAbortException {
    try (Bans.Checks checks = bans.begin(List.of(2))) {
      BooleanSupplier outOfMemory =
          () -> {
            throw new OutOfMemoryError();
          };
      assertThrows(OutOfMemoryError.class, () -> checks.guard(2, Check.EXTENSION, outOfMemory));
    }
    assertEquals(List.of("banned [] checking [2]"), events);
    ProtocolAbortException next = assertThrows(ProtocolAbortException.class, () -> check(true));
    assertFalse(next.isBan());
    assertEquals(Check.CHECK_CRASHED, next.check(), "the disk is not to blame");
  }

  @Test
  void parallelRunsShareAMarkUntilTheLastEnds() throws ProtocolAbortException {
    Bans.Checks other = bans.begin(List.of(2, 3));
    check(true);
    other.close();
    assertEquals(List.of("banned [] checking [2, 3]", "check", "banned [] checking []"), events);
  }

  @Test
  void aSealMarksItsPeersTwiceHoweverManyTheyAre() throws ProtocolAbortException {
    List<KeyShare> shares =
        Table.shares(new Parameters(ThresholdCurve.P256, 5, 3, Parameters.FAST_XI));
    List<Party> parties = new ArrayList<>(Table.parties(shares, state -> {}, Table.RANDOM));
    parties.set(0, new Party(shares.get(0), bans, Table.RANDOM));
    Table.signing(parties, List.of(1, 2, 3), new byte[1]).play(frame -> frame);
    String begun = "banned [] checking [2, 3]";
    String ended = "banned [] checking []";
    assertEquals(List.of(begun, ended, begun, ended), events);
  }
}
