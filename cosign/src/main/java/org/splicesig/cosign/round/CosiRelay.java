package org.splicesig.cosign.round;

import java.util.BitSet;
import java.util.function.Consumer;

/**
 * A witness's part in a CoSi round, once it has checked and signed the head. When its subtree's
 * time is up it answers with the sum so far, one hop before its parent's call would time out.
 */
public final class CosiRelay<S> extends CosiNode<S> {
  private final Consumer<Cosi.Reply<S>> answer;
  private long deadline;
  private boolean answered;

  public CosiRelay(
      Contribution<S> own,
      Cosi.Terms terms,
      AggregateScheme<S> scheme,
      Cosi.Network<S> network,
      RoundLoop loop,
      Consumer<Cosi.Reply<S>> answer) {
    super(own, terms, scheme, network, loop);
    this.answer = answer;
  }

  /** Call once, on the loop. Never asks the leader or itself, even if told to. */
  public void start(BitSet members) {
    BitSet subtree = (BitSet) members.clone();
    subtree.clear(0);
    subtree.clear(self);
    deadline =
        loop.nanoTime() + Cosi.height(subtree.cardinality(), terms.branching()) * terms.hopNanos();
    spread(subtree);
    progress();
  }

  @Override
  long timeout(Call call) {
    if (absences.isEmpty()) {
      // Make the first calls even if late. A parent treats unexplained omissions as lying.
      return allowance(call);
    }
    long left = deadline - loop.nanoTime();
    // A call with far too little time would only get its child blamed. The leader takes it over.
    return left > allowance(call) - terms.hopNanos() / 2 ? Math.min(left, allowance(call)) : 0;
  }

  @Override
  void progress() {
    if (open.isEmpty() && !answered) {
      answered = true;
      answer.accept(new Cosi.Reply<>(total, absentNow()));
    }
  }
}
