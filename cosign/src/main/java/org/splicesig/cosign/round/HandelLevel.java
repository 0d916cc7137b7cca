package org.splicesig.cosign.round;

import java.util.BitSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A Handel node's state at one level: its peers there, and the best sum of their signatures. */
final class HandelLevel<S> {
  final HandelOverlay.Level level;
  private final HandelOverlay overlay;
  private final int self;
  private final Map<Integer, HandelPeer<S>> peers = new HashMap<>();

  /** The paper's In: the best verified sum of the peers. It includes all of {@link #singles}. */
  @Nullable Contribution<S> incoming;

  int weight;

  /** The paper's Out: the cached sum of this node's half, or null after a lower level changes. */
  @Nullable Contribution<S> outgoing;

  /** Whether the fast path has been taken. */
  boolean fastPathTaken;

  private int asked;

  /** The peers whose individual signatures have been checked. */
  private final BitSet singles = new BitSet();

  private int turn;

  /** Every peer that wants one has had a sum with this many signers. Saves a scan each period. */
  private int offeredToAll;

  HandelLevel(HandelOverlay overlay, HandelOverlay.Level level, int self) {
    this.overlay = overlay;
    this.level = level;
    this.self = self;
  }

  HandelPeer<S> peer(int position) {
    return peers.computeIfAbsent(
        position, at -> new HandelPeer<>(at, this, overlay.rank(level, self, at)));
  }

  /** Returns the next peer to ask for a resend. Peers' requests cannot affect this rotation. */
  @Nullable HandelPeer<S> nextToAsk() {
    int position = overlay.contact(level, self, asked);
    asked = (asked + 1) % level.width();
    return position < 0 ? null : peer(position);
  }

  boolean isComplete() {
    return weight == level.peers();
  }

  boolean has(int position) {
    return incoming != null && incoming.signers().get(position);
  }

  /** Returns how many signers a valid offer would add: the paper's score less {@link #weight}. */
  int gain(Contribution<S> offer) {
    if (incoming == null || !incoming.signers().intersects(offer.signers())) {
      return offer.weight();
    }
    BitSet merged = (BitSet) offer.signers().clone();
    merged.or(singles);
    return merged.cardinality() - weight;
  }

  void takeIndividual(HandelPeer<S> peer, Contribution<S> checked, AggregateScheme<S> scheme) {
    singles.set(peer.position);
    incoming = checked.plus(incoming, scheme);
    weight++;
  }

  /** Merges a verified sum with a positive gain, and reports each peer that this displaces. */
  void takeAggregate(
      Contribution<S> checked, AggregateScheme<S> scheme, Consumer<HandelPeer<S>> uncovered) {
    Contribution<S> old = incoming;
    boolean disjoint = old == null || !old.signers().intersects(checked.signers());
    Contribution<S> best = disjoint ? checked.plus(old, scheme) : withSingles(checked, scheme);
    incoming = best;
    weight = best.weight();
    if (old != null && !disjoint) {
      BitSet lost = (BitSet) old.signers().clone();
      lost.andNot(best.signers());
      lost.stream().mapToObj(peers::get).filter(Objects::nonNull).forEach(uncovered);
    }
  }

  private Contribution<S> withSingles(Contribution<S> checked, AggregateScheme<S> scheme) {
    BitSet signers = (BitSet) checked.signers().clone();
    S sum = checked.signature();
    for (int at = singles.nextSetBit(0); at >= 0; at = singles.nextSetBit(at + 1)) {
      if (!signers.get(at)) {
        signers.set(at);
        sum = scheme.add(sum, Objects.requireNonNull(peer(at).individual));
      }
    }
    return new Contribution<>(signers, sum);
  }

  /** Returns the next unsatisfied peer whose last sum was below {@code offered}, or null. */
  @Nullable HandelPeer<S> nextLacking(int offered) {
    for (int left = level.width(); left > 0 && offered > offeredToAll; left--) {
      HandelPeer<S> peer = next();
      if (peer != null && !peer.excluded && !peer.satisfied && peer.sentWeight < offered) {
        return peer;
      }
    }
    offeredToAll = offered;
    return null;
  }

  /** Records what a peer says that it needs. */
  void hear(HandelPeer<S> peer, HandelMessage.State state) {
    peer.satisfied =
        state == HandelMessage.State.SATISFIED || state == HandelMessage.State.FINISHED;
    if (state == HandelMessage.State.STUCK) {
      peer.sentWeight = 0;
    }
    if (!peer.satisfied) {
      offeredToAll = Math.min(offeredToAll, peer.sentWeight);
    }
  }

  private @Nullable HandelPeer<S> next() {
    int position = overlay.contact(level, self, turn);
    turn = (turn + 1) % level.width();
    return position < 0 ? null : peer(position);
  }
}
