/**
 * Witness groups for trying things out. Not API. {@link org.splicesig.cosign.sim.LoopbackWitnesses}
 * runs real witnesses, and {@link org.splicesig.cosign.sim.Simulation} runs a round's own state
 * machines in virtual time, on one thread.
 *
 * <p>A {@link org.splicesig.cosign.sim.SimulatedGroup} has the clock, the nodes and the network,
 * and knows no protocol. Each protocol has a simulator, which gives each node its state machine and
 * acts out the faults.
 */
@NullMarked
package org.splicesig.cosign.sim;

import org.jspecify.annotations.NullMarked;
