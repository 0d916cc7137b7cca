package org.splicesig.cosign.round;

import java.util.List;
import org.splicesig.cosign.Absence;

/**
 * How a round ended for its leader.
 *
 * @param total every part of it has been checked; it may be short of the threshold
 * @param absences those who were asked and are missing from it, and any signer that a parent has
 *     called a liar. Only such a signer's is ever second-hand, unless time ran out.
 */
public record Outcome<S>(Contribution<S> total, List<Absence> absences) {}
