package org.splicesig.cosign.round;

import java.util.BitSet;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.splicesig.cosign.Absence;
import org.splicesig.cosign.Absence.Cause;

/**
 * The leader's part in a CoSi round.
 *
 * <p>A member that a parent blames is asked again directly, so no witness can keep another out of a
 * seal. A direct call stays open until the round's deadline, so that the member can catch up. Once
 * the threshold is met or out of reach, the leader waits at most one hop (the time allowed for one
 * tree level) for such a call.
 */
public final class CosiLeader<S> extends CosiNode<S> {
  /**
   * A round's group size, threshold and time limit.
   *
   * @param threshold the fewest signers, the leader included
   */
  public record Goal(int members, int threshold, long timeoutNanos) {}

  private final Goal goal;
  private final BitSet suspects;
  private final Consumer<RoundOutcome<S>> done;

  /** The open calls that are worth waiting for even with the threshold met. */
  private final Set<Call> awaited = new HashSet<>();

  private long deadline;
  private boolean over;

  /**
   * Prepares a round.
   *
   * @param suspects the members that failed when last asked; the round updates this set even after
   *     its outcome. A suspect gets no subtree and is not awaited, so a stopped member delays only
   *     one round. A valid answer within one hop clears it. Rounds that share the set must share a
   *     loop.
   */
  public CosiLeader(
      Contribution<S> own,
      Cosi.Terms terms,
      Goal goal,
      BitSet suspects,
      AggregateScheme<S> scheme,
      Cosi.Network<S> network,
      RoundLoop loop,
      Consumer<RoundOutcome<S>> done) {
    super(own, terms, scheme, network, loop);
    this.goal = goal;
    this.suspects = suspects;
    this.done = done;
  }

  /** Call once, on the loop. */
  public void start() {
    deadline = loop.nanoTime() + goal.timeoutNanos;
    BitSet trusted = new BitSet();
    trusted.set(1, goal.members);
    trusted.andNot(suspects);
    spread(trusted);
    suspects.stream().forEach(member -> ask(member, new BitSet()));
    progress();
  }

  @Override
  long timeout(Call call) {
    long left = deadline - loop.nanoTime();
    if (left <= 0) {
      return 0;
    }
    boolean direct = call.subtree.isEmpty();
    if (!direct || !suspects.get(call.child)) {
      awaited.add(call);
    }
    if (direct) {
      loop.after(terms.hopNanos(), () -> overdue(call));
    }
    return direct ? left : Math.min(left, allowance(call));
  }

  private void overdue(Call call) {
    if (!call.answered) {
      call.overdue = true;
      suspects.set(call.child);
      awaited.remove(call);
      progress();
    }
  }

  @Override
  void checking(Call call) {
    awaited.add(call);
  }

  @Override
  void blamed(Absence absence, Call call) {
    int member = absence.member();
    boolean firstHand = absence.reporter() == self;
    // A relay may be slow only because its subtree is.
    boolean doubtful = !firstHand || (absence.cause() == Cause.SLOW && !call.subtree.isEmpty());
    if (doubtful && !total.signers().get(member)) {
      ask(member, new BitSet());
    }
    // An overdue child is already marked, and a later round may have cleared it since.
    if (firstHand && !call.overdue) {
      suspects.set(member);
    }
  }

  @Override
  void ended(Call call, boolean contributed) {
    awaited.remove(call);
    if (contributed && !call.overdue && !absences.containsKey(call.child)) {
      suspects.clear(call.child);
    }
  }

  @Override
  void progress() {
    if (!over && awaited.isEmpty() && (total.weight() >= goal.threshold || hopeless())) {
      over = true;
      done.accept(
          new RoundOutcome<>(
              total,
              absentNow().stream()
                  .filter(a -> a.cause() == Cause.LYING || !total.signers().get(a.member()))
                  .toList()));
    }
  }

  /** Whether the threshold is out of reach and each open call, all direct by now, is overdue. */
  private boolean hopeless() {
    return total.weight() + open.size() < goal.threshold
        && open.stream().allMatch(call -> call.overdue);
  }
}
