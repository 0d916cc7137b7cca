package org.splicesig.cosign.round;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Chooses the signature that a Handel node verifies next: the highest score among the senders in a
 * window of ranks. A sender can inflate its score but not its rank, so each failed check narrows
 * the window.
 */
final class HandelCheckQueue<S> {
  static final int FIRST_WINDOW = 16;
  static final int WIDEST_WINDOW = 128;

  enum Kind {
    INDIVIDUAL,
    AGGREGATE,
    RESULT
  }

  record Choice<S>(HandelPeer<S> from, Kind kind, Contribution<S> claim) {}

  private final List<HandelPeer<S>> pending = new ArrayList<>();
  private int window = FIRST_WINDOW;

  int window() {
    return window;
  }

  void consider(HandelPeer<S> peer) {
    if (!peer.pending) {
      peer.pending = true;
      pending.add(peer);
    }
  }

  /** Removes and returns the best claim to verify, or null. Drops claims that would add nothing. */
  @Nullable Choice<S> next() {
    while (!pending.isEmpty()) {
      int first = Integer.MAX_VALUE;
      for (HandelPeer<S> peer : pending) {
        first = Math.min(first, peer.rank);
      }
      HandelPeer<S> best = null;
      double bestScore = 0;
      boolean moved = false;
      for (int i = pending.size() - 1; i >= 0; i--) {
        HandelPeer<S> peer = pending.get(i);
        if (peer.rank - first >= window) {
          continue;
        }
        double score = score(peer);
        if (score == 0) {
          peer.pending = false;
          pending.set(i, pending.get(pending.size() - 1));
          pending.remove(pending.size() - 1);
          moved |= peer.rank == first;
        } else if (best == null
            || score > bestScore
            || (score == bestScore && peer.rank < best.rank)) {
          best = peer;
          bestScore = score;
        }
      }
      if (best != null && !moved) {
        return take(best);
      }
    }
    return null;
  }

  /**
   * Scores a claim by the fraction of its level's peers that it would add. With absolute counts, a
   * flood of tiny sums at high levels would delay the low levels, on which the others depend.
   */
  private double score(HandelPeer<S> peer) {
    if (peer.excluded) {
      return 0;
    }
    if (peer.result != null) {
      return 2;
    }
    int gain = peer.aggregate == null ? 0 : peer.levelState.gain(peer.aggregate);
    if (gain <= 0) {
      peer.aggregate = null;
      gain = peer.individual == null || peer.levelState.has(peer.position) ? 0 : 1;
    }
    return (double) gain / peer.levelState.level.peers();
  }

  private Choice<S> take(HandelPeer<S> peer) {
    Contribution<S> result = peer.result;
    if (result != null) {
      peer.result = null;
      return new Choice<>(peer, Kind.RESULT, result);
    }
    Contribution<S> aggregate = peer.aggregate;
    if (aggregate != null) {
      peer.aggregate = null;
      return new Choice<>(peer, Kind.AGGREGATE, aggregate);
    }
    S individual = Objects.requireNonNull(peer.individual);
    return new Choice<>(peer, Kind.INDIVIDUAL, Contribution.of(peer.position, individual));
  }

  void checked(HandelPeer<S> from, boolean valid) {
    window = valid ? Math.min(2 * window, WIDEST_WINDOW) : Math.max(window / 4, 1);
    from.rank += from.levelState.level.peers();
  }
}
