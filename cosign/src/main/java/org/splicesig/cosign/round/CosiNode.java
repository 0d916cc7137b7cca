package org.splicesig.cosign.round;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.splicesig.cosign.Absence;
import org.splicesig.cosign.Absence.Cause;

/**
 * The steps of a CoSi round that the leader and relays share: ask children, verify their sums, and
 * take over the subtree of a child that fails.
 *
 * <p>Each member belongs to at most one open call, and an answer counts only if its signers belong
 * to that call. So the sums are disjoint, whatever any child does. A subtree that is taken over is
 * split again, so the groups shrink and the round ends.
 *
 * <p>An honest child omits a member only after a failure in its subtree, which it reports. So a
 * child that omits members and reports nothing is marked as lying, though its signature counts.
 */
abstract class CosiNode<S> {
  /** A request to one child. Compared by identity. */
  static final class Call {
    final int child;
    final BitSet subtree;
    boolean answered;

    /** Unanswered after a hop, though still open. Only the leader's direct calls can be. */
    boolean overdue;

    private Call(int child, BitSet subtree) {
      this.child = child;
      this.subtree = subtree;
    }
  }

  final int self;
  final Cosi.Terms terms;
  final RoundLoop loop;
  private final AggregateScheme<S> scheme;
  private final Cosi.Network<S> network;

  final Set<Call> open = new HashSet<>();
  final Map<Integer, Absence> absences = new TreeMap<>();
  Contribution<S> total;

  CosiNode(
      Contribution<S> own,
      Cosi.Terms terms,
      AggregateScheme<S> scheme,
      Cosi.Network<S> network,
      RoundLoop loop) {
    self = own.signers().nextSetBit(0);
    total = own;
    this.terms = terms;
    this.scheme = scheme;
    this.network = network;
    this.loop = loop;
  }

  /** Returns how long to wait for this call, or zero if it is too late to make it. */
  abstract long timeout(Call call);

  /** Called after recording that a child failed, or reported a failure in its subtree. */
  void blamed(Absence absence, Call call) {}

  /** Called when an answer has arrived and is about to be verified. */
  void checking(Call call) {}

  void ended(Call call, boolean contributed) {}

  /** Called after each call's result has been handled. */
  abstract void progress();

  /** Returns the time that a child needs for its subtree, its own timeouts included. */
  final long allowance(Call call) {
    return (Cosi.height(call.subtree.cardinality(), terms.branching()) + 1) * terms.hopNanos();
  }

  final void spread(BitSet members) {
    for (BitSet group : Cosi.split(members, terms.branching())) {
      int child = group.nextSetBit(0);
      group.clear(child);
      ask(child, group);
    }
  }

  final void ask(int child, BitSet subtree) {
    Call call = new Call(child, subtree);
    long timeout = timeout(call);
    if (timeout > 0) {
      open.add(call);
      loop.after(timeout, () -> answer(call, Cosi.Reply.absent(child, Cause.SLOW, "")));
      network.ask(child, (BitSet) subtree.clone(), timeout, reply -> answer(call, reply));
    }
  }

  private void answer(Call call, Cosi.Reply<S> reply) {
    if (call.answered) {
      return;
    }
    call.answered = true;
    Contribution<S> part = reply.contribution();
    if (part == null) {
      Absence own =
          reply.absences().stream().filter(a -> a.member() == call.child).findFirst().orElse(null);
      fail(call, own == null ? Cause.REFUSED : own.cause(), own == null ? "" : own.detail());
      return;
    }
    BitSet strangers = (BitSet) part.signers().clone();
    strangers.andNot(call.subtree);
    if (strangers.cardinality() != 1 || !strangers.get(call.child)) {
      fail(call, Cause.LYING, "it answered for the wrong members");
      return;
    }
    checking(call);
    loop.check(
        () -> scheme.verify(part.signers(), part.signature()),
        valid -> {
          if (valid) {
            accept(call, part, reply.absences());
          } else {
            fail(call, Cause.LYING, "");
          }
        });
  }

  private void accept(Call call, Contribution<S> part, List<Absence> reported) {
    open.remove(call);
    total = total.plus(part, scheme);
    ended(call, true);
    BitSet missing = (BitSet) call.subtree.clone();
    missing.andNot(part.signers());
    BitSet named = new BitSet();
    for (Absence absence : reported) {
      int member = absence.member();
      if (member >= 0
          && call.subtree.get(member)
          && !named.get(member)
          && (missing.get(member) || absence.cause() == Cause.LYING)) {
        named.set(member);
        // Record the child as the reporter, since any other source that it names is unverified.
        blame(new Absence(member, absence.cause(), absence.detail(), call.child), call);
      }
    }
    if (named.isEmpty() && !missing.isEmpty()) {
      blame(new Absence(call.child, Cause.LYING, "it left out members below it", self), call);
    }
    missing.andNot(named);
    spread(missing);
    progress();
  }

  private void fail(Call call, Cause cause, String detail) {
    open.remove(call);
    ended(call, false);
    blame(new Absence(call.child, cause, detail, self), call);
    spread(call.subtree);
    progress();
  }

  private void blame(Absence absence, Call call) {
    absences.put(absence.member(), absence);
    blamed(absence, call);
  }

  /** Returns the absences so far. A child with an open call is listed as slow. */
  final List<Absence> absentNow() {
    Map<Integer, Absence> all = new TreeMap<>(absences);
    open.forEach(call -> all.put(call.child, new Absence(call.child, Cause.SLOW, "", self)));
    return new ArrayList<>(all.values());
  }
}
