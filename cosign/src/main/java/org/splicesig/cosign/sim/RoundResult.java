package org.splicesig.cosign.sim;

import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.function.ToLongFunction;
import org.splicesig.cosign.Absence;

/**
 * How a round went. Immutable.
 *
 * @param completed whether the leader's outcome met the threshold
 * @param latency until the leader had its outcome
 * @param signers in order; their signatures have been verified
 * @param absences as the leader saw them
 * @param faults the faults that were injected, by member
 * @param finishes of the honest members, the leader first
 * @param usage by member, including any work after it had finished
 */
public record RoundResult(
    boolean completed,
    Duration latency,
    List<Integer> signers,
    List<Absence> absences,
    Map<Integer, WitnessFault> faults,
    List<MemberResult> finishes,
    List<MemberUsage> usage) {
  public MemberUsage leader() {
    return usage.get(0);
  }

  /** Returns the honest members' finishing times, in milliseconds. */
  public DoubleSummaryStatistics millis() {
    return finishes.stream()
        .mapToDouble(finish -> (double) finish.time().toNanos() / 1e6)
        .summaryStatistics();
  }

  /** Returns a figure over the honest members, each until it finished. */
  public LongSummaryStatistics untilFinished(ToLongFunction<MemberUsage> figure) {
    return finishes.stream().map(MemberResult::usage).mapToLong(figure).summaryStatistics();
  }

  /** Returns a figure over the honest members, with what they spent after finishing. */
  public LongSummaryStatistics inAll(ToLongFunction<MemberUsage> figure) {
    return finishes.stream()
        .map(finish -> usage.get(finish.member()))
        .mapToLong(figure)
        .summaryStatistics();
  }
}
