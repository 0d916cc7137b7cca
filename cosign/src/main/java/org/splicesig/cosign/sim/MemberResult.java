package org.splicesig.cosign.sim;

import java.time.Duration;

/**
 * How a round ended for an honest member, slow or not. In CoSi only the leader gets a result, so
 * the round ends for all when it does.
 *
 * @param reached whether it had the threshold, or else gave up
 * @param time since the leader began, including the announcement and the head's checks
 * @param usage the resources that the member had used by then
 */
public record MemberResult(int member, boolean reached, Duration time, MemberUsage usage) {}
