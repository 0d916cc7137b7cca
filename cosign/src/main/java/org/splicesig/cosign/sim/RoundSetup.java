package org.splicesig.cosign.sim;

import java.util.Map;
import org.splicesig.cosign.round.CosiLeader;

/**
 * What a simulation is given, whatever its protocol.
 *
 * @param faults by member; the others are honest
 * @param slownessNanos what a slow member adds to each of its round trips
 */
record RoundSetup(
    CosiLeader.Goal goal,
    MemberCosts costs,
    Geography geography,
    long bitsPerSecond,
    Map<Integer, WitnessFault> faults,
    long slownessNanos,
    int signatureBytes,
    boolean realBls,
    long seed) {}
