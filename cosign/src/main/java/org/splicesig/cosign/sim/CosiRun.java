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
final class CosiRun extends Run {
  private final Cosi.Terms terms;
  final BitSet suspects = new BitSet();

  public CosiRun(Cosi.Terms terms) {
    this.terms = terms;
  }

  @Override
  <S> void start(World<S> world) {
    new Round<>(world).lead();
  }

  private final class Round<S> {
    private final World<S> world;
    private final Sizes sizes;

    Round(World<S> world) {
      this.world = world;
      sizes = Sizes.ofCosi(world.setup, terms);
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
      Fault fault = world.fault(member);
      if (fault == Fault.REFUSING) {
        back.accept(refusal(member));
        return;
      }
      Contribution<S> own = world.signature(member);
      if (fault == Fault.DROPPING) {
        back.accept(new Reply<>(own, List.of()));
      } else if (fault == Fault.BLAMING) {
        List<Absence> blame =
            subtree.stream()
                .mapToObj(other -> new Absence(other, Cause.LYING, "", member))
                .toList();
        back.accept(new Reply<>(own, blame));
      } else {
        Node node = world.node(member);
        Consumer<Reply<S>> gathered =
            reply -> node.whenFree(() -> back.accept(spoil(member, own, reply)));
        new CosiRelay<>(own, terms, world.scheme(member), network(member), node, gathered)
            .start(subtree);
      }
    }

    private Reply<S> spoil(int member, Contribution<S> own, Reply<S> honest) {
      Contribution<S> total = honest.contribution();
      if (total != null && world.fault(member) == Fault.INVALID) {
        S doubled = world.scheme(member).add(total.signature(), own.signature());
        return new Reply<>(new Contribution<>(total.signers(), doubled), honest.absences());
      }
      if (total != null && world.fault(member) == Fault.OVERREACHING) {
        // The leader's signature came with the announcement, so this sum is valid.
        return new Reply<>(total.plus(world.signature(0), world.scheme(member)), honest.absences());
      }
      return honest;
    }
  }
}
