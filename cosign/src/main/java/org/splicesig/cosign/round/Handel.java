package org.splicesig.cosign.round;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.round.HandelMessage.State;

/**
 * One witness's part in a Handel round (Bégassat, Kolad, Gailly and Liochon, section 3), once it
 * has checked and signed the head. Everything here runs on its {@link RoundLoop}.
 *
 * <p>At each level of the {@link HandelOverlay}, the node sends the sum of its own half to one peer
 * after another, and keeps the best sum of the other half. It adds only verified signatures whose
 * signers belong to that level, so the levels' sums are valid and disjoint whatever the peers send.
 *
 * <p>The paper does not say when a node stops sending. Here a peer gets the same sum twice only if
 * one of the two is {@link State#STUCK}. A finished node sends only its result, in reply to peers
 * that still lack part of its half.
 */
public final class Handel<S> {
  /** The usual period. It and the next two values are from section 3.9 of the paper. */
  public static final long PERIOD_NANOS = 20_000_000;

  /** The time between the start of one level and that of the next. */
  private static final long STAGGER_NANOS = 50_000_000;

  /** How many peers get a level's sum as soon as it is complete. */
  private static final int FAST_PATH = 10;

  /** Carries notes between witnesses. It authenticates senders, and may lose or repeat a note. */
  public interface Network<S> {
    void send(int member, HandelMessage<S> note);
  }

  /**
   * Callbacks for a node's result and exclusions.
   *
   * @param finished gets the first sum that meets the threshold, with signers as roster indices
   * @param excluded gets each member that has sent something invalid
   */
  public record Listener<S>(Consumer<Contribution<S>> finished, IntConsumer excluded) {}

  private final HandelOverlay overlay;
  private final int threshold;
  private final long periodNanos;
  private final AggregateScheme<S> scheme;
  private final Network<S> network;
  private final RoundLoop loop;
  private final Listener<S> listener;
  private final Contribution<S> own;
  private final int self;

  private final List<HandelLevel<S>> levelStates = new ArrayList<>();
  private final BitSet told = new BitSet();
  private HandelCheckQueue<S> checkQueue = new HandelCheckQueue<>();
  private @Nullable Contribution<S> result;
  private long started;
  private int resendRequests;
  private int news;
  private boolean checking;
  private boolean stopped;

  /**
   * Prepares a node.
   *
   * @param own this witness's signature, with its roster index as the signer
   * @param threshold the fewest witnesses in a result; the leader is not one of them
   * @param periodNanos the time between its notes at each level
   */
  public Handel(
      Contribution<S> own,
      HandelOverlay overlay,
      int threshold,
      long periodNanos,
      AggregateScheme<S> scheme,
      Network<S> network,
      RoundLoop loop,
      Listener<S> listener) {
    self = overlay.position(own.signers().nextSetBit(0));
    this.own = Contribution.of(self, own.signature());
    this.overlay = overlay;
    this.threshold = threshold;
    this.periodNanos = periodNanos;
    this.scheme = scheme;
    this.network = network;
    this.loop = loop;
    this.listener = listener;
    overlay.levels(self).forEach(level -> levelStates.add(new HandelLevel<>(overlay, level, self)));
  }

  /** Call once, before anything is received. */
  public void start() {
    started = loop.nanoTime();
    advance();
    tick();
  }

  /** Ends all sending and checking. */
  public void stop() {
    stopped = true;
  }

  /** Returns the best sum so far, with signers as roster indices and not overlay positions. */
  public Contribution<S> best() {
    Contribution<S> best = result != null ? result : below(levelStates.size());
    return new Contribution<>(overlay.members(best.signers()), best.signature());
  }

  int window() {
    return checkQueue.window();
  }

  /** Takes a note from a witness, which the network has authenticated. */
  public void receive(int member, HandelMessage<S> note) {
    int position = overlay.position(member);
    if (stopped || position == self) {
      return;
    }
    if (result != null) {
      if (note.state() == State.STUCK || (note.state() == State.GATHERING && !told.get(position))) {
        told.set(position);
        network.send(member, new HandelMessage<>(result, own.signature(), State.FINISHED));
      }
      return;
    }
    HandelPeer<S> peer = levelStateOf(position).peer(position);
    if (peer.excluded) {
      return;
    }
    if (fits(note, peer.levelState.level)) {
      keep(peer, note);
      checkNext();
    } else {
      exclude(peer);
    }
  }

  private HandelLevel<S> levelStateOf(int position) {
    for (int i = levelStates.size() - 1; ; i--) {
      if (levelStates.get(i).level.holds(position)) {
        return levelStates.get(i);
      }
    }
  }

  private boolean fits(HandelMessage<S> note, HandelOverlay.Level level) {
    BitSet signers = note.aggregate().signers();
    return note.state() == State.FINISHED
        ? signers.length() <= overlay.size() && signers.cardinality() >= threshold
        : level.holds(signers.nextSetBit(0)) && signers.length() <= level.to();
  }

  private void keep(HandelPeer<S> peer, HandelMessage<S> note) {
    Contribution<S> offer = note.aggregate();
    if (note.state() == State.FINISHED) {
      peer.result = offer;
    } else if (offer.weight() > (peer.aggregate == null ? 1 : peer.aggregate.weight())) {
      peer.aggregate = offer;
    }
    if (peer.individual == null) {
      peer.individual = note.individual();
    }
    peer.levelState.hear(peer, note.state());
    checkQueue.consider(peer);
  }

  private void exclude(HandelPeer<S> peer) {
    peer.excluded = true;
    peer.aggregate = null;
    peer.result = null;
    listener.excluded.accept(overlay.member(peer.position));
  }

  /** Runs one check at a time, so each choice can use the last verdict and all notes so far. */
  private void checkNext() {
    HandelCheckQueue.Choice<S> choice = checking ? null : checkQueue.next();
    if (choice != null) {
      checking = true;
      Contribution<S> claim = choice.claim();
      loop.check(
          () -> scheme.verify(overlay.members(claim.signers()), claim.signature()),
          valid -> checked(choice, valid));
    }
  }

  private void checked(HandelCheckQueue.Choice<S> choice, boolean valid) {
    checking = false;
    if (stopped) {
      return;
    }
    HandelPeer<S> from = choice.from();
    checkQueue.checked(from, valid);
    if (!valid) {
      exclude(from);
    } else if (choice.kind() == HandelCheckQueue.Kind.RESULT) {
      finish(choice.claim());
    } else {
      if (choice.kind() == HandelCheckQueue.Kind.INDIVIDUAL) {
        from.levelState.takeIndividual(from, choice.claim(), scheme);
      } else {
        from.levelState.takeAggregate(choice.claim(), scheme, checkQueue::consider);
      }
      levelStates
          .subList(levelStates.indexOf(from.levelState) + 1, levelStates.size())
          .forEach(t -> t.outgoing = null);
      advance();
    }
    checkNext();
  }

  /** Finishes if the threshold is met. Otherwise sends each newly complete sum on the fast path. */
  private void advance() {
    if (1 + levelStates.stream().mapToInt(levelState -> levelState.weight).sum() >= threshold) {
      finish(below(levelStates.size()));
      return;
    }
    for (int i = 0;
        i < levelStates.size() && (i == 0 || levelStates.get(i - 1).isComplete());
        i++) {
      if (!levelStates.get(i).fastPathTaken) {
        levelStates.get(i).fastPathTaken = true;
        for (int sent = 0; sent < FAST_PATH && sendNext(i); ) {
          sent++;
        }
      }
    }
  }

  private void finish(Contribution<S> sum) {
    result = sum;
    levelStates.clear();
    checkQueue = new HandelCheckQueue<>();
    listener.finished.accept(best());
  }

  /** Returns the paper's Out: this node's signature plus the lowest {@code levels} levels' sums. */
  private Contribution<S> below(int levels) {
    if (levels == 0) {
      return own;
    }
    HandelLevel<S> levelState = levels < levelStates.size() ? levelStates.get(levels) : null;
    Contribution<S> sum = levelState == null ? null : levelState.outgoing;
    if (sum == null) {
      sum = below(levels - 1).plus(levelStates.get(levels - 1).incoming, scheme);
    }
    if (levelState != null) {
      levelState.outgoing = sum;
    }
    return sum;
  }

  private void tick() {
    if (stopped || result != null) {
      return;
    }
    long elapsed = loop.nanoTime() - started;
    boolean busy = false;
    for (int i = 0; i < levelStates.size(); i++) {
      boolean active = levelStates.get(i).fastPathTaken || elapsed >= i * STAGGER_NANOS;
      // Only a new sum counts as progress, or an always-stuck peer could stop this node asking.
      int before = news;
      busy |= !active || (sendNext(i) && news > before);
    }
    if (!busy && elapsed > 0) {
      askAgain();
    }
    loop.after(periodNanos, this::tick);
  }

  private boolean sendNext(int index) {
    HandelLevel<S> levelState = levelStates.get(index);
    Contribution<S> sum = below(index);
    HandelPeer<S> peer = levelState.nextLacking(sum.weight());
    if (peer != null) {
      send(peer, sum, levelState.isComplete() ? State.SATISFIED : State.GATHERING);
    }
    return peer != null;
  }

  /** Asks one peer to resend, since a note may have been lost or the peer may have finished. */
  private void askAgain() {
    for (int left = levelStates.size(); left > 0; left--) {
      int index = resendRequests++ % levelStates.size();
      HandelPeer<S> peer =
          levelStates.get(index).isComplete() ? null : levelStates.get(index).nextToAsk();
      if (peer != null && !peer.excluded) {
        send(peer, below(index), State.STUCK);
        return;
      }
    }
  }

  private void send(HandelPeer<S> peer, Contribution<S> sum, State state) {
    peer.sentWeight = sum.weight();
    news += peer.sentWeight > peer.mostSent ? 1 : 0;
    peer.mostSent = peer.sentWeight;
    network.send(overlay.member(peer.position), new HandelMessage<>(sum, own.signature(), state));
  }
}
