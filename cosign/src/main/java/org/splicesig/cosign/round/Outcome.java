package org.splicesig.cosign.round;

import java.util.List;
import org.splicesig.cosign.Absence;

/**
 * How a round ended for its leader.
 *
 * @param total every part of it has been checked; it may be short of the threshold
 * @param absences those who are missing from it, and any signer that a parent has called a liar
 */
public record Outcome<S>(Contribution<S> total, List<Absence> absences) {}
