package org.splicesig.cosign.round;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.round.Note.State;

/**
 * One witness's part in a Handel round (Bégassat, Kolad, Gailly and Liochon, section 3), once it
 * has checked and signed the head. Everything here runs on its {@link Loop}.
 *
 * <p>At each level it sends the sum of its own half to one peer after another, and keeps the best
 * sum that it can make of theirs. Nothing is added before it has been checked, and a level takes
 * only signers of its own, so the levels' sums are valid and disjoint whatever the peers send.
 *
 * <p>The paper leaves open when a node falls silent. Here a peer is not sent the same sum twice
 * unless one of the two is stuck, and a node that has finished sends only its result, in answer to
 * those that still lack some of its half.
 */
public final class Handel<S> {
  /**
   * The protocol's pace.
   *
   * @param periodNanos between one message at each active level and the next
   * @param staggerNanos between the start of one level and that of the next
   * @param fastPath how many peers get a level's sum as soon as it is complete
   */
  public record Terms(long periodNanos, long staggerNanos, int fastPath) {
    /** The paper's section 3.9. */
    public static final Terms DEFAULT = new Terms(20_000_000, 50_000_000, 10);
  }

  /** Carries notes between witnesses. It authenticates senders, and may lose or repeat a note. */
  public interface Network<S> {
    void send(int member, Note<S> note);
  }

  /**
   * Where a node's news goes.
   *
   * @param finished gets the first sum that meets the threshold, by member
   * @param excluded gets each member that has sent something invalid
   */
  public record Listener<S>(Consumer<Contribution<S>> finished, IntConsumer excluded) {}

  private final Overlay overlay;
  private final int threshold;
  private final Terms terms;
  private final Scheme<S> scheme;
  private final Network<S> network;
  private final Loop loop;
  private final Listener<S> listener;
  private final Contribution<S> own;
  private final int self;

  private final List<Tier<S>> tiers = new ArrayList<>();
  private final BitSet told = new BitSet();
  private Triage<S> triage = new Triage<>();
  private @Nullable Contribution<S> result;
  private long started;
  private int pokes;
  private int news;
  private boolean checking;
  private boolean stopped;

  /**
   * Prepares a node.
   *
   * @param own this witness's signature, by member
   * @param threshold the fewest witnesses in a result; the leader is not one of them
   */
  public Handel(
      Contribution<S> own,
      Overlay overlay,
      int threshold,
      Terms terms,
      Scheme<S> scheme,
      Network<S> network,
      Loop loop,
      Listener<S> listener) {
    self = overlay.position(own.signers().nextSetBit(0));
    this.own = Contribution.of(self, own.signature());
    this.overlay = overlay;
    this.threshold = threshold;
    this.terms = terms;
    this.scheme = scheme;
    this.network = network;
    this.loop = loop;
    this.listener = listener;
    overlay.levels(self).forEach(level -> tiers.add(new Tier<>(overlay, level, self)));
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

  /** Returns the best sum so far, by member. */
  public Contribution<S> best() {
    Contribution<S> best = result != null ? result : below(tiers.size());
    return new Contribution<>(overlay.members(best.signers()), best.signature());
  }

  int window() {
    return triage.window();
  }

  /** Takes a note from a witness, which the network has authenticated. */
  public void receive(int member, Note<S> note) {
    int position = overlay.position(member);
    if (stopped || position == self) {
      return;
    }
    if (result != null) {
      if (note.state() == State.STUCK || (note.state() == State.GATHERING && !told.get(position))) {
        told.set(position);
        network.send(member, new Note<>(result, own.signature(), State.FINISHED));
      }
      return;
    }
    Peer<S> peer = tierOf(position).peer(position);
    if (peer.excluded) {
      return;
    }
    if (fits(note, peer.tier.level)) {
      keep(peer, note);
      checkNext();
    } else {
      exclude(peer);
    }
  }

  private Tier<S> tierOf(int position) {
    for (int i = tiers.size() - 1; ; i--) {
      if (tiers.get(i).level.holds(position)) {
        return tiers.get(i);
      }
    }
  }

  private boolean fits(Note<S> note, Overlay.Level level) {
    BitSet signers = note.aggregate().signers();
    return note.state() == State.FINISHED
        ? signers.length() <= overlay.size() && signers.cardinality() >= threshold
        : level.holds(signers.nextSetBit(0)) && signers.length() <= level.to();
  }

  private void keep(Peer<S> peer, Note<S> note) {
    Contribution<S> offer = note.aggregate();
    if (note.state() == State.FINISHED) {
      peer.result = offer;
    } else if (offer.weight() > (peer.aggregate == null ? 1 : peer.aggregate.weight())) {
      peer.aggregate = offer;
    }
    if (peer.individual == null) {
      peer.individual = note.individual();
    }
    peer.tier.hear(peer, note.state());
    triage.consider(peer);
  }

  private void exclude(Peer<S> peer) {
    peer.excluded = true;
    peer.aggregate = null;
    peer.result = null;
    listener.excluded.accept(overlay.member(peer.position));
  }

  /** One check at a time, so each choice sees all that has arrived and the last verdict. */
  private void checkNext() {
    Triage.Choice<S> choice = checking ? null : triage.next();
    if (choice != null) {
      checking = true;
      Contribution<S> claim = choice.claim();
      loop.check(
          () -> scheme.verify(overlay.members(claim.signers()), claim.signature()),
          valid -> checked(choice, valid));
    }
  }

  private void checked(Triage.Choice<S> choice, boolean valid) {
    checking = false;
    if (stopped) {
      return;
    }
    Peer<S> from = choice.from();
    triage.checked(from, valid);
    if (!valid) {
      exclude(from);
    } else if (choice.kind() == Triage.Kind.RESULT) {
      finish(choice.claim());
    } else {
      if (choice.kind() == Triage.Kind.INDIVIDUAL) {
        from.tier.takeIndividual(from, choice.claim(), scheme);
      } else {
        from.tier.takeAggregate(choice.claim(), scheme, triage::consider);
      }
      tiers.subList(tiers.indexOf(from.tier) + 1, tiers.size()).forEach(t -> t.outgoing = null);
      advance();
    }
    checkNext();
  }

  /** Takes the fast path at each level that has become complete, unless the round is won. */
  private void advance() {
    if (1 + tiers.stream().mapToInt(tier -> tier.weight).sum() >= threshold) {
      finish(below(tiers.size()));
      return;
    }
    for (int i = 0; i < tiers.size() && (i == 0 || tiers.get(i - 1).isComplete()); i++) {
      if (!tiers.get(i).hurried) {
        tiers.get(i).hurried = true;
        for (int sent = 0; sent < terms.fastPath && sendNext(i); ) {
          sent++;
        }
      }
    }
  }

  private void finish(Contribution<S> sum) {
    result = sum;
    tiers.clear();
    triage = new Triage<>();
    listener.finished.accept(best());
  }

  /** Returns the paper's Out: this node's own signature and the sums of so many levels. */
  private Contribution<S> below(int levels) {
    if (levels == 0) {
      return own;
    }
    Tier<S> tier = levels < tiers.size() ? tiers.get(levels) : null;
    Contribution<S> sum = tier == null ? null : tier.outgoing;
    if (sum == null) {
      sum = below(levels - 1).plus(tiers.get(levels - 1).incoming, scheme);
    }
    if (tier != null) {
      tier.outgoing = sum;
    }
    return sum;
  }

  private void tick() {
    if (stopped || result != null) {
      return;
    }
    long elapsed = loop.nanoTime() - started;
    boolean busy = false;
    for (int i = 0; i < tiers.size(); i++) {
      boolean active = tiers.get(i).hurried || elapsed >= i * terms.staggerNanos;
      // A repeat does not count, or a peer that is always stuck could keep this node from asking.
      int before = news;
      busy |= !active || (sendNext(i) && news > before);
    }
    if (!busy && elapsed > 0) {
      poke();
    }
    loop.after(terms.periodNanos, this::tick);
  }

  private boolean sendNext(int index) {
    Tier<S> tier = tiers.get(index);
    Contribution<S> sum = below(index);
    Peer<S> peer = tier.nextLacking(sum.weight());
    if (peer != null) {
      send(peer, sum, tier.isComplete() ? State.SATISFIED : State.GATHERING);
    }
    return peer != null;
  }

  /**
   * With nothing new to send, asks again: a note may have been lost, or its peers have finished.
   */
  private void poke() {
    for (int left = tiers.size(); left > 0; left--) {
      int index = pokes++ % tiers.size();
      Peer<S> peer = tiers.get(index).isComplete() ? null : tiers.get(index).nextToAsk();
      if (peer != null && !peer.excluded) {
        send(peer, below(index), State.STUCK);
        return;
      }
    }
  }

  private void send(Peer<S> peer, Contribution<S> sum, State state) {
    peer.sentWeight = sum.weight();
    news += peer.sentWeight > peer.mostSent ? 1 : 0;
    peer.mostSent = peer.sentWeight;
    network.send(overlay.member(peer.position), new Note<>(sum, own.signature(), state));
  }
}
