package org.splicesig.cosign.round;

import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.Absence;
import org.splicesig.cosign.Absence.Cause;

/**
 * The leader's part in a Handel round. It announces the head to every witness itself, so no relay
 * can keep it from one, and takes the first valid result that any of them returns.
 */
public final class HandelLeader<S> {
  private record Answer<S>(int member, Contribution<S> claim) {}

  private final Contribution<S> own;
  private final CosiLeader.Goal goal;
  private final AggregateScheme<S> scheme;
  private final Cosi.Network<S> network;
  private final RoundLoop loop;
  private final Consumer<RoundOutcome<S>> done;
  private final Consumer<Absence> late;

  private final BitSet unanswered = new BitSet();
  private final Map<Integer, Absence> absences = new TreeMap<>();

  /** Newest first, so that instant forgeries are not all checked before the first real result. */
  private final Deque<Answer<S>> unchecked = new ArrayDeque<>();

  private @Nullable Contribution<S> best;
  private int unable;
  private boolean checking;
  private boolean over;

  /**
   * Prepares a round.
   *
   * @param late gets the absences that are found after the outcome has been reported
   */
  public HandelLeader(
      Contribution<S> own,
      CosiLeader.Goal goal,
      AggregateScheme<S> scheme,
      Cosi.Network<S> network,
      RoundLoop loop,
      Consumer<RoundOutcome<S>> done,
      Consumer<Absence> late) {
    this.own = own;
    this.goal = goal;
    this.scheme = scheme;
    this.network = network;
    this.loop = loop;
    this.done = done;
    this.late = late;
  }

  /** Returns 90% of the timeout, so that witnesses' best sums reach the leader in time. */
  public static long witnessNanos(CosiLeader.Goal goal) {
    return goal.timeoutNanos() / 10 * 9;
  }

  /** Call once, on the loop. */
  public void start() {
    unanswered.set(1, goal.members());
    for (int member = 1; member < goal.members(); member++) {
      int asked = member;
      network.ask(member, new BitSet(), goal.timeoutNanos(), reply -> answer(asked, reply));
    }
    loop.after(goal.timeoutNanos(), this::timeUp);
    progress();
  }

  private void answer(int member, Cosi.Reply<S> reply) {
    if (!unanswered.get(member)) {
      return;
    }
    unanswered.clear(member);
    Contribution<S> claim = reply.contribution();
    if (claim == null) {
      Absence why = reply.absences().get(0);
      // Calls time out together. Counting timeouts would end the round with only some named.
      unable += why.cause() == Cause.SLOW ? 0 : 1;
      blame(member, why.cause(), why.detail());
    } else if (claim.signers().get(0) || claim.signers().length() > goal.members()) {
      blame(member, Cause.LYING, "it answered for the wrong members");
    } else if (!over) {
      unchecked.push(new Answer<>(member, claim));
    }
    progress();
  }

  private void blame(int member, Cause cause, String detail) {
    Absence absence = new Absence(member, cause, detail, 0);
    if (over) {
      late.accept(absence);
    } else {
      absences.put(member, absence);
    }
  }

  private void progress() {
    if (over || checking) {
      return;
    }
    int weight = best == null ? 0 : best.weight();
    while (!unchecked.isEmpty() && unchecked.element().claim.weight() <= weight) {
      unchecked.pop();
    }
    if (1 + weight >= goal.threshold() || goal.members() - unable < goal.threshold()) {
      end();
    } else if (!unchecked.isEmpty()) {
      check(unchecked.pop());
    } else if (unanswered.isEmpty()) {
      timeUp();
    }
  }

  private void check(Answer<S> answer) {
    checking = true;
    loop.check(
        () -> scheme.verify(answer.claim.signers(), answer.claim.signature()),
        valid -> {
          checking = false;
          if (valid) {
            best = answer.claim;
          } else {
            blame(answer.member, Cause.LYING, "");
          }
          progress();
        });
  }

  private void timeUp() {
    BitSet missing = (BitSet) unanswered.clone();
    unanswered.clear();
    if (!over) {
      missing.set(1, goal.members());
      missing.andNot(own.plus(best, scheme).signers());
    }
    missing.stream().filter(m -> !absences.containsKey(m)).forEach(m -> blame(m, Cause.SLOW, ""));
    end();
  }

  private void end() {
    if (!over) {
      over = true;
      unchecked.clear();
      done.accept(new RoundOutcome<>(own.plus(best, scheme), List.copyOf(absences.values())));
    }
  }
}
