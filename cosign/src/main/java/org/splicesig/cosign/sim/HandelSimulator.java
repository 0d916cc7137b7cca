package org.splicesig.cosign.sim;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.cosign.round.Cosi.Reply;
import org.splicesig.cosign.round.Handel;
import org.splicesig.cosign.round.HandelLeader;
import org.splicesig.cosign.round.HandelMessage;
import org.splicesig.cosign.round.HandelOverlay;

/** A Handel round, from the leader's announcement until every honest witness is done. */
final class HandelSimulator<S> {
  private final long periodNanos;
  private final double loss;
  private final SimulatedGroup<S> group;
  private final RoundMessageSizes sizes;
  private final HandelOverlay overlay;
  private final Contribution<S> authority;

  /** By member. */
  private final List<WitnessTransport> transports = new ArrayList<>();

  private int unfinished;

  /** {@code loss} is the fraction of the notes between witnesses that never arrive. */
  HandelSimulator(SimulatedGroup<S> group, long periodNanos, double loss) {
    this.group = group;
    this.periodNanos = periodNanos;
    this.loss = loss;
    sizes = RoundMessageSizes.ofHandel(group.setup);
    authority = group.signature(0);
    byte[] seed = new byte[32];
    group.random.nextBytes(seed);
    overlay = new HandelOverlay(group.setup.goal().members() - 1, seed);
    for (int member = 0; member <= overlay.size(); member++) {
      transports.add(new WitnessTransport(member));
      unfinished += member > 0 && group.isHonest(member) ? 1 : 0;
    }
  }

  void lead() {
    HandelLeader<S> leader =
        new HandelLeader<>(
            authority,
            group.setup.goal(),
            group.scheme(0),
            (member, subtree, timeout, answer) -> announce(member, subtree, answer),
            group.node(0),
            group::finish,
            late -> {});
    group.examine(0, leader::start);
  }

  private void announce(int member, BitSet subtree, Consumer<Reply<S>> answer) {
    Consumer<Reply<S>> back =
        reply -> group.send(member, 0, sizes.reply(reply), () -> answer.accept(reply));
    Runnable arrival =
        group.isHonest(member)
            ? () -> group.examine(member, () -> transports.get(member).join(back))
            : () -> misbehave(member, back);
    group.send(0, member, sizes.announcement(member, subtree), arrival);
  }

  private void misbehave(int member, Consumer<Reply<S>> back) {
    if (group.fault(member) == WitnessFault.REFUSING) {
      back.accept(group.refusal(member));
      return;
    }
    HandelAttacker<S> attacker =
        new HandelAttacker<>(group, overlay, member, transports.get(member));
    back.accept(new Reply<>(attacker.answer(), List.of()));
    attacker.start(periodNanos, () -> unfinished > 0);
  }

  /** A simulated witness's transport, in place of {@code HandelService}. */
  private final class WitnessTransport implements Handel.Network<S> {
    private final int member;
    private final Map<Integer, HandelMessage<S>> early = new LinkedHashMap<>();
    private @Nullable Handel<S> handel;
    private boolean answered;

    // Caches the last note's size: it often goes to several peers, and encoding it is slow.
    private @Nullable HandelMessage<S> last;
    private int lastBytes;

    WitnessTransport(int member) {
      this.member = member;
    }

    void join(Consumer<Reply<S>> back) {
      Handel<S> node =
          new Handel<>(
              group.signature(member),
              overlay,
              group.setup.goal().threshold() - 1,
              periodNanos,
              group.scheme(member),
              this,
              group.node(member),
              new Handel.Listener<>(result -> finish(result, back), this::excluded));
      handel = node;
      node.start();
      early.forEach(node::receive);
      early.clear();
      Runnable giveUp =
          () -> {
            if (!answered) {
              answer(node.best(), back);
              node.stop();
            }
          };
      group.node(member).after(HandelLeader.witnessNanos(group.setup.goal()), giveUp);
    }

    private void finish(Contribution<S> result, Consumer<Reply<S>> back) {
      if (1 + result.weight() < group.setup.goal().threshold()) {
        throw new AssertionError("member " + member + " finished below the threshold");
      }
      answer(result, back);
    }

    private void answer(Contribution<S> sum, Consumer<Reply<S>> back) {
      answered = true;
      unfinished--;
      back.accept(new Reply<>(sum, List.of()));
      group.finish(member, sum.plus(authority, group.signatures), group.node(member).free());
    }

    private void excluded(int peer) {
      if (group.isHonest(peer)) {
        throw new AssertionError("member " + member + " excluded honest member " + peer);
      }
    }

    @Override
    @SuppressWarnings("ReferenceEquality") // Comparing bitmaps would cost what the cache saves.
    public void send(int to, HandelMessage<S> note) {
      if (last == null || last.aggregate() != note.aggregate() || last.state() != note.state()) {
        last = note;
        lastBytes = sizes.note(member, note);
      }
      if (loss > 0 && group.random.nextDouble() < loss) {
        group.node(member).transmit(lastBytes);
      } else {
        WitnessTransport receiver = transports.get(to);
        group.send(member, to, lastBytes, () -> receiver.receive(member, note));
      }
    }

    private void receive(int sender, HandelMessage<S> note) {
      if (handel != null) {
        handel.receive(sender, note);
      } else if (group.isHonest(member)) {
        early.put(sender, note);
      }
    }
  }
}
