package org.splicesig.cosign.sim;

import java.util.Random;
import org.splicesig.cosign.Absence.Cause;
import org.splicesig.cosign.round.Cosi.Reply;

/** One protocol's simulation, which starts each member's state machine and acts out its faults. */
abstract class Run {
  Run() {}

  /** Begins a round at time zero. It must lead to one outcome for the leader. */
  abstract <S> void start(World<S> world);

  static <S> Reply<S> refusal(int member) {
    return Reply.absent(member, Cause.REFUSED, "simulated refusal");
  }

  /** Runs a round in a new world, until nothing is left to happen. */
  public final Result in(Setup setup) {
    int members = setup.goal().members();
    World<?> world =
        setup.realBls()
            ? new World<>(setup, new BlsSignatures(members))
            : new World<>(setup, new Tokens(members, new Random(setup.seed())));
    start(world);
    return world.run();
  }
}
