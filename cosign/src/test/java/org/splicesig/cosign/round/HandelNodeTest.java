package org.splicesig.cosign.round;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Queue;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.splicesig.cosign.Absence;
import org.splicesig.cosign.Absence.Cause;
import org.splicesig.cosign.round.HandelMessage.State;

/**
 * One node at position 0 of 512, driven by hand. A signature is the sum of its signers' squares.
 * Positions 256 to 511 are its top level.
 */
class HandelNodeTest implements RoundLoop, AggregateScheme<Long> {
  private record Sent(int position, HandelMessage<Long> note) {}

  private static final int SIZE = 512;

  private final HandelOverlay overlay = new HandelOverlay(SIZE, new byte[1]);
  private final HandelOverlay.Level top = overlay.levels(0).get(8);
  private final Queue<Runnable> checks = new ArrayDeque<>();
  private final List<Sent> sent = new ArrayList<>();
  private final List<Integer> checkedWeights = new ArrayList<>();
  private final List<Integer> excluded = new ArrayList<>();
  private Runnable tick;
  private long now;
  private Contribution<Long> result;
  private Handel<Long> node;

  private void start(int threshold) {
    node =
        new Handel<>(
            Contribution.of(overlay.member(0), sum(0, 1).signature()),
            overlay,
            threshold,
            Handel.PERIOD_NANOS,
            this,
            (member, note) -> sent.add(new Sent(overlay.position(member), note)),
            this,
            new Handel.Listener<>(
                sum -> result = sum, member -> excluded.add(overlay.position(member))));
    node.start();
  }

  private Contribution<Long> sum(int from, int to) {
    BitSet positions = new BitSet();
    positions.set(from, to);
    return new Contribution<>(positions, squares(overlay.members(positions)));
  }

  private Contribution<Long> forged(int from, int to) {
    return new Contribution<>(sum(from, to).signers(), -1L);
  }

  private static long squares(BitSet members) {
    return members.stream().mapToLong(member -> (long) member * member).sum();
  }

  private void receive(int position, Contribution<Long> aggregate, State state) {
    long individual = sum(position, position + 1).signature();
    node.receive(overlay.member(position), new HandelMessage<>(aggregate, individual, state));
  }

  private void receive(int position, Contribution<Long> aggregate) {
    receive(position, aggregate, State.GATHERING);
  }

  private void settle() {
    while (!checks.isEmpty()) {
      checks.remove().run();
    }
  }

  private void pass(int periods) {
    for (int i = 0; i < periods; i++) {
      now += Handel.PERIOD_NANOS;
      tick.run();
    }
  }

  private int ranked(int rank) {
    return overlay.contact(top, 0, rank);
  }

  private List<Sent> sentTo(int from, int to) {
    return sent.stream().filter(one -> from <= one.position && one.position < to).toList();
  }

  @Test
  void levelsStartInTurnAndContactOnePeerEachPeriodInOrderOfRank() {
    start(SIZE);
    assertEquals(List.of(1), sent.stream().map(Sent::position).toList());
    pass(19);
    assertEquals(List.of(), sentTo(256, 512));
    pass(3);
    assertEquals(
        List.of(ranked(0), ranked(1), ranked(2)),
        sentTo(256, 512).stream().map(Sent::position).toList());
    assertEquals(1, sentTo(1, 2).size());
    sent.forEach(one -> assertEquals(sum(0, 1).signature(), one.note.individual()));
  }

  @Test
  void aCompleteSumGoesToTenPeersAtOnce() {
    start(SIZE);
    for (int from = 1; from < 32; from *= 2) {
      receive(from, sum(from, 2 * from));
    }
    settle();
    assertEquals(10, sentTo(32, 64).size());
    sentTo(32, 64).forEach(one -> assertEquals(sum(0, 32), one.note.aggregate()));
    assertEquals(List.of(), sentTo(64, 512));
  }

  @Test
  void theBestScoreGoesFirstAndWhatItCoversIsPruned() {
    start(SIZE);
    receive(1, sum(1, 2));
    receive(ranked(0), sum(256, 266));
    receive(ranked(1), sum(256, 512));
    receive(ranked(2), sum(256, 400));
    settle();
    assertEquals(List.of(1, 256), checkedWeights);
    assertEquals(258, node.best().weight());
  }

  @Test
  void aScoreBeyondTheWindowWaitsForBetterRanks() {
    start(SIZE);
    receive(1, sum(1, 2));
    receive(ranked(0), sum(256, 266));
    receive(ranked(200), sum(256, 512));
    settle();
    assertEquals(List.of(1, 10, 256), checkedWeights);
  }

  @Test
  void theWindowShrinksByFourAndGrowsByTwoWithinItsRange() {
    start(SIZE);
    List<Integer> windows = new ArrayList<>(List.of(node.window()));
    for (int i = 0; i < 11; i++) {
      receive(256 + i, i < 3 ? forged(256, 512) : sum(256 + i, 257 + i));
      settle();
      windows.add(node.window());
    }
    assertEquals(List.of(16, 4, 1, 1, 2, 4, 8, 16, 32, 64, 128, 128), windows);
  }

  @Test
  void aPeerThatIsAlwaysStuckCannotKeepANodeFromAskingTheOthers() {
    start(SIZE);
    pass(280);
    sent.clear();
    for (int period = 0; period < 100; period++) {
      receive(4, sum(4, 5), State.STUCK);
      pass(1);
    }
    assertEquals(
        List.of(4, 5, 6, 7),
        sentTo(4, 8).stream()
            .filter(one -> one.note.state() == State.STUCK)
            .map(Sent::position)
            .distinct()
            .sorted()
            .toList());
  }

  @Test
  void aLiarCostsOneCheckAndASenderOutOfItsHalfNone() {
    start(SIZE);
    for (int i = 0; i < 5; i++) {
      receive(300, forged(256, 512));
      receive(301, sum(255, 400));
      receive(302, sum(0, 511), State.FINISHED);
      settle();
    }
    assertEquals(List.of(301, 302, 300), excluded);
    assertEquals(List.of(256), checkedWeights);
    assertEquals(1, node.best().weight());
  }

  @Test
  void aFloodFromOnePeerKeepsOnlyItsHeaviest() {
    start(SIZE);
    receive(1, sum(1, 2));
    IntStream.range(258, 400).forEach(to -> receive(256, sum(256, to)));
    receive(256, sum(256, 260));
    settle();
    assertEquals(List.of(1, 143), checkedWeights);
  }

  @Test
  void anIndividualSurvivesTheSumThatHeldIt() {
    start(SIZE);
    receive(256, sum(256, 300));
    settle();
    receive(511, sum(290, 400));
    settle();
    assertTrue(node.best().signers().get(overlay.member(256)));
    assertEquals(1 + 110 + 2, node.best().weight());
    receive(400, sum(390, 510));
    settle();
    assertEquals(1 + 120 + 2, node.best().weight());
    assertTrue(verify(node.best().signers(), node.best().signature()));
  }

  @Test
  void aResultIsCheckedAndThenGivenOnceToEachWhoAsks() {
    start(500);
    receive(7, forged(0, 500), State.FINISHED);
    settle();
    assertNull(result);
    receive(8, sum(0, 500), State.FINISHED);
    settle();
    assertEquals(overlay.members(sum(0, 500).signers()), result.signers());
    sent.clear();
    receive(9, sum(9, 10));
    receive(9, sum(9, 10));
    receive(10, sum(0, 500), State.FINISHED);
    receive(11, sum(11, 12), State.SATISFIED);
    pass(1);
    assertEquals(List.of(State.FINISHED), sent.stream().map(one -> one.note.state()).toList());
    receive(9, sum(9, 10), State.STUCK);
    assertEquals(2, sent.size());
  }

  @Test
  void aNodeWithNothingNewAsksAgainAndAnswersThoseWhoDo() {
    start(SIZE);
    receive(3, sum(3, 4), State.SATISFIED);
    pass(270);
    assertFalse(sent.stream().anyMatch(one -> one.note.state() == State.STUCK));
    assertEquals(List.of(), sentTo(3, 4));
    pass(10);
    assertTrue(sent.stream().anyMatch(one -> one.note.state() == State.STUCK));
    sent.clear();
    receive(300, sum(300, 301), State.STUCK);
    pass(1);
    assertEquals(1, sentTo(300, 301).size());
  }

  @Test
  void theLeaderNamesEveryWitnessWhoseCallExpires() {
    List<RoundOutcome<Long>> outcomes = new ArrayList<>();
    Cosi.Network<Long> expiring =
        (member, subtree, nanos, answer) ->
            checks.add(() -> answer.accept(Cosi.Reply.absent(member, Cause.SLOW, "")));
    CosiLeader.Goal all = new CosiLeader.Goal(3, 3, 1);
    new HandelLeader<>(Contribution.of(0, 0L), all, this, expiring, this, outcomes::add, late -> {})
        .start();
    settle();
    assertEquals(List.of(1, 2), outcomes.get(0).absences().stream().map(Absence::member).toList());
  }

  @Override
  public Long add(Long a, Long b) {
    return a + b;
  }

  @Override
  public boolean verify(BitSet signers, Long signature) {
    checkedWeights.add(signers.cardinality());
    return squares(signers) == signature;
  }

  @Override
  public long nanoTime() {
    return now;
  }

  @Override
  public void after(long nanos, Runnable task) {
    tick = task;
  }

  @Override
  public void check(BooleanSupplier check, Consumer<Boolean> verdict) {
    checks.add(() -> verdict.accept(check.getAsBoolean()));
  }
}
