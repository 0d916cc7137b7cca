package org.splicesig.cosign.round;

import org.jspecify.annotations.Nullable;

/** All that a Handel node keeps about another for a round: three signatures at most. */
final class Peer<S> {
  final int position;
  final Tier<S> tier;
  int rank;

  /** Unchecked. */
  @Nullable Contribution<S> aggregate;

  /** Unchecked, and claims to meet the threshold. */
  @Nullable Contribution<S> result;

  /** Checked if its tier says so. Kept to the end, in case an aggregate that has it is dropped. */
  @Nullable S individual;

  boolean excluded;
  boolean pending;
  boolean satisfied;

  /** The weight of the last aggregate sent to it. */
  int sentWeight;

  /** The same, but not forgotten when it says that it is stuck. */
  int mostSent;

  Peer(int position, Tier<S> tier, int rank) {
    this.position = position;
    this.tier = tier;
    this.rank = rank;
  }
}
