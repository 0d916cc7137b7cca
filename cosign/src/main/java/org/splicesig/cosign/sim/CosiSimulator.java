package org.splicesig.cosign.sim;

import java.util.BitSet;
import java.util.List;
import java.util.function.Consumer;
import org.splicesig.cosign.Absence;
import org.splicesig.cosign.Absence.Cause;
import org.splicesig.cosign.round.Contribution;
import org.splicesig.cosign.round.Cosi;
import org.splicesig.cosign.round.Cosi.Reply;
import org.splicesig.cosign.round.CosiLeader;
import org.splicesig.cosign.round.CosiRelay;

/** Simulates a CoSi round, and acts out the witnesses' faults. */
final class CosiSimulator<S> {
  private final SimulatedGroup<S> group;
  private final Cosi.Terms terms;
  private final RoundMessageSizes sizes;

  CosiSimulator(SimulatedGroup<S> group, Cosi.Terms terms) {
    this.group = group;
    this.terms = terms;
    sizes = RoundMessageSizes.ofCosi(group.setup, terms);
  }

  /** {@code suspects} is the leader's memory of failed members, which the round updates. */
  void lead(BitSet suspects) {
    CosiLeader<S> leader =
        new CosiLeader<>(
            group.signature(0),
            terms,
            group.setup.goal(),
            suspects,
            group.scheme(0),
            network(0),
            group.node(0),
            group::finishForAll);
    group.examine(0, leader::start);
  }

  private Cosi.Network<S> network(int parent) {
    return (child, subtree, timeout, answer) -> {
      Consumer<Reply<S>> back =
          reply -> group.send(child, parent, sizes.reply(reply), () -> answer.accept(reply));
      group.send(
          parent,
          child,
          sizes.announcement(child, subtree),
          () -> group.examine(child, () -> respond(child, subtree, back)));
    };
  }

  private void respond(int member, BitSet subtree, Consumer<Reply<S>> back) {
    WitnessFault fault = group.fault(member);
    if (fault == WitnessFault.REFUSING) {
      back.accept(group.refusal(member));
      return;
    }
    Contribution<S> own = group.signature(member);
    if (fault == WitnessFault.DROPPING) {
      back.accept(new Reply<>(own, List.of()));
    } else if (fault == WitnessFault.BLAMING) {
      List<Absence> blame =
          subtree.stream().mapToObj(other -> new Absence(other, Cause.LYING, "", member)).toList();
      back.accept(new Reply<>(own, blame));
    } else {
      SimulatedMachine node = group.node(member);
      Consumer<Reply<S>> gathered =
          reply -> node.whenFree(() -> back.accept(spoil(member, own, reply)));
      new CosiRelay<>(own, terms, group.scheme(member), network(member), node, gathered)
          .start(subtree);
    }
  }

  private Reply<S> spoil(int member, Contribution<S> own, Reply<S> honest) {
    Contribution<S> total = honest.contribution();
    if (total != null && group.fault(member) == WitnessFault.INVALID) {
      S doubled = group.scheme(member).add(total.signature(), own.signature());
      return new Reply<>(new Contribution<>(total.signers(), doubled), honest.absences());
    }
    if (total != null && group.fault(member) == WitnessFault.OVERREACHING) {
      // The leader's signature came with the announcement, so this sum is valid.
      return new Reply<>(total.plus(group.signature(0), group.scheme(member)), honest.absences());
    }
    return honest;
  }
}
