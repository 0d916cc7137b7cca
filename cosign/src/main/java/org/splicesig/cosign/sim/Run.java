package org.splicesig.cosign.sim;

import java.util.Random;
import org.splicesig.cosign.Simulation.Result;

/** A protocol, as the simulator sees it. */
public abstract class Run {
  Run() {}

  /** Begins a round at time zero. It must lead to one call of {@link World#finish}. */
  abstract <S> void start(World<S> world);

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
