package org.splicesig.cosign.sim;

import java.util.Random;
import org.splicesig.cosign.Absence.Cause;
import org.splicesig.cosign.round.Cosi.Reply;

/** One protocol's simulation, which starts each member's state machine and acts out its faults. */
abstract class ProtocolSimulator {
  /** Begins a round at time zero. It must lead to one outcome for the leader. */
  abstract <S> void start(SimulatedGroup<S> group);

  static <S> Reply<S> refusal(int member) {
    return Reply.absent(member, Cause.REFUSED, "simulated refusal");
  }

  /** Runs a round in a new group, until nothing is left to happen. */
  final RoundResult in(RoundSetup setup) {
    int members = setup.goal().members();
    SimulatedGroup<?> group =
        setup.realBls()
            ? new SimulatedGroup<>(setup, new BlsSignatures(members))
            : new SimulatedGroup<>(setup, new FakeSignatures(members, new Random(setup.seed())));
    start(group);
    return group.run();
  }
}
