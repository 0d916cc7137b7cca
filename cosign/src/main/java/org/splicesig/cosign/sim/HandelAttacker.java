package org.splicesig.cosign.sim;

import java.util.BitSet;
import java.util.List;
import java.util.function.BooleanSupplier;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.cosign.round.Handel;
import org.splicesig.cosign.round.HandelMessage;
import org.splicesig.cosign.round.HandelMessage.State;
import org.splicesig.cosign.round.HandelOverlay;
import org.splicesig.cosign.round.HandelOverlay.Level;

/**
 * A Byzantine witness in a Handel round. It skips the head's checks, and knows its accomplices'
 * keys. At every level it sends at once to the 128 peers that rank it highest, and then to one more
 * peer each period.
 */
final class HandelAttacker<S> {
  private static final int BURST = 128;

  private record Front<S>(Level level, HandelMessage<S> note) {}

  private final SimulatedGroup<S> group;
  private final HandelOverlay overlay;
  private final int member;
  private final int self;
  private final Handel.Network<S> network;
  private final Contribution<S> own;
  private final S forged;
  private final boolean forges;
  private final HandelMessage<S> forgedResult;
  private final List<Front<S>> fronts;

  HandelAttacker(
      SimulatedGroup<S> group, HandelOverlay overlay, int member, Handel.Network<S> network) {
    this.group = group;
    this.overlay = overlay;
    this.member = member;
    this.network = network;
    self = overlay.position(member);
    own = group.signature(member);
    forged = group.signatures.add(own.signature(), own.signature());
    forges = group.fault(member) == WitnessFault.INVALID;
    forgedResult = new HandelMessage<>(forge(0, overlay.size()), forged, State.FINISHED);
    fronts = overlay.levels(self).stream().map(level -> new Front<>(level, note(level))).toList();
  }

  /** Returns the attacker's reply to the leader. */
  Contribution<S> answer() {
    if (group.fault(member) == WitnessFault.OVERREACHING) {
      return own.plus(group.signature(0), group.signatures);
    }
    return forges ? forge(1, overlay.size() + 1) : own;
  }

  void start(long periodNanos, BooleanSupplier worthwhile) {
    attack(0, BURST, periodNanos, worthwhile);
  }

  private void attack(int fromTurn, int toTurn, long periodNanos, BooleanSupplier worthwhile) {
    if (!worthwhile.getAsBoolean() || fromTurn >= overlay.size()) {
      return;
    }
    for (Front<S> front : fronts) {
      for (int turn = fromTurn; turn < Math.min(toTurn, front.level.width()); turn++) {
        int peer = overlay.contact(front.level, self, turn);
        if (peer >= 0 && group.isHonest(overlay.member(peer))) {
          // A peer excludes it after one forgery, so each peer gets only one of the two kinds.
          network.send(overlay.member(peer), forges && turn % 2 == 1 ? forgedResult : front.note);
        }
      }
    }
    group
        .node(member)
        .after(periodNanos, () -> attack(toTurn, toTurn + 1, periodNanos, worthwhile));
  }

  private HandelMessage<S> note(Level level) {
    if (forges) {
      return new HandelMessage<>(forge(level.ownFrom(), level.ownTo()), forged, State.GATHERING);
    }
    Contribution<S> sum =
        group.fault(member) == WitnessFault.OVERREACHING ? forge(0, overlay.size()) : tiny(level);
    return new HandelMessage<>(sum, own.signature(), State.GATHERING);
  }

  private Contribution<S> forge(int from, int to) {
    BitSet signers = new BitSet();
    signers.set(from, to);
    return new Contribution<>(signers, forged);
  }

  /** Returns a sum with one accomplice if possible: a pair cannot merge with a sum it overlaps. */
  private Contribution<S> tiny(Level level) {
    Contribution<S> alone = Contribution.of(self, own.signature());
    int size = level.ownTo() - level.ownFrom();
    for (int step = 1; step < size; step++) {
      int position = level.ownFrom() + (self - level.ownFrom() + step) % size;
      int other = overlay.member(position);
      if (group.fault(other) == group.fault(member)) {
        return alone.plus(
            Contribution.of(position, group.signatures.sign(other)), group.signatures);
      }
    }
    return alone;
  }
}
