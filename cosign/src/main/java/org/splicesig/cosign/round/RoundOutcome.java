package org.splicesig.cosign.round;

import java.util.List;
import org.splicesig.cosign.Absence;

/**
 * How a round ended for its leader.
 *
 * @param total the verified sum, which may be short of the threshold
 * @param absences the members that were asked and did not sign, and any signer that a parent
 *     reported as lying. Unless time ran out, the leader saw each non-signer's failure itself.
 */
public record RoundOutcome<S>(Contribution<S> total, List<Absence> absences) {}
