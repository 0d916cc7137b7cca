package org.splicesig.cosign.round;

import org.jspecify.annotations.Nullable;

/** All that a Handel node keeps about another for a round: three signatures at most. */
final class HandelPeer<S> {
  final int position;
  final HandelLevel<S> levelState;
  int rank;

  /** The peer's best sum that has not been verified yet. */
  @Nullable Contribution<S> aggregate;

  /** An unverified sum that claims to meet the threshold. */
  @Nullable Contribution<S> result;

  /** The peer's own signature, maybe unverified. Kept in case a sum that has it is replaced. */
  @Nullable S individual;

  boolean excluded;
  boolean pending;
  boolean satisfied;

  /** The number of signers in the last sum sent to the peer. Reset when the peer is stuck. */
  int sentWeight;

  /** As {@link #sentWeight}, but never reset. */
  int mostSent;

  HandelPeer(int position, HandelLevel<S> levelState, int rank) {
    this.position = position;
    this.levelState = levelState;
    this.rank = rank;
  }
}
