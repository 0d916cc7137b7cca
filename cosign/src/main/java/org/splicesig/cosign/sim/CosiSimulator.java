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

/** Simulates CoSi rounds under one leader, which remembers failed members between rounds. */
final class CosiSimulator extends ProtocolSimulator {
  private final Cosi.Terms terms;
  final BitSet suspects = new BitSet();

  public CosiSimulator(Cosi.Terms terms) {
    this.terms = terms;
  }

  @Override
  <S> void start(SimulatedGroup<S> world) {
    new Round<>(world).lead();
  }

  private final class Round<S> {
    private final SimulatedGroup<S> world;
    private final RoundMessageSizes sizes;

    Round(SimulatedGroup<S> world) {
      this.world = world;
      sizes = RoundMessageSizes.ofCosi(world.setup, terms);
    }

    void lead() {
      CosiLeader<S> leader =
          new CosiLeader<>(
              world.signature(0),
              terms,
              world.setup.goal(),
              suspects,
              world.scheme(0),
              network(0),
              world.node(0),
              world::finishForAll);
      world.examine(0, leader::start);
    }

    private Cosi.Network<S> network(int parent) {
      return (child, subtree, timeout, answer) -> {
        Consumer<Reply<S>> back =
            reply -> world.send(child, parent, sizes.reply(reply), () -> answer.accept(reply));
        world.send(
            parent,
            child,
            sizes.announcement(child, subtree),
            () -> world.examine(child, () -> respond(child, subtree, back)));
      };
    }

    private void respond(int member, BitSet subtree, Consumer<Reply<S>> back) {
      WitnessFault fault = world.fault(member);
      if (fault == WitnessFault.REFUSING) {
        back.accept(refusal(member));
        return;
      }
      Contribution<S> own = world.signature(member);
      if (fault == WitnessFault.DROPPING) {
        back.accept(new Reply<>(own, List.of()));
      } else if (fault == WitnessFault.BLAMING) {
        List<Absence> blame =
            subtree.stream()
                .mapToObj(other -> new Absence(other, Cause.LYING, "", member))
                .toList();
        back.accept(new Reply<>(own, blame));
      } else {
        SimulatedMachine node = world.node(member);
        Consumer<Reply<S>> gathered =
            reply -> node.whenFree(() -> back.accept(spoil(member, own, reply)));
        new CosiRelay<>(own, terms, world.scheme(member), network(member), node, gathered)
            .start(subtree);
      }
    }

    private Reply<S> spoil(int member, Contribution<S> own, Reply<S> honest) {
      Contribution<S> total = honest.contribution();
      if (total != null && world.fault(member) == WitnessFault.INVALID) {
        S doubled = world.scheme(member).add(total.signature(), own.signature());
        return new Reply<>(new Contribution<>(total.signers(), doubled), honest.absences());
      }
      if (total != null && world.fault(member) == WitnessFault.OVERREACHING) {
        // The leader's signature came with the announcement, so this sum is valid.
        return new Reply<>(total.plus(world.signature(0), world.scheme(member)), honest.absences());
      }
      return honest;
    }
  }
}
