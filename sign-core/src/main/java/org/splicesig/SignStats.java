package org.splicesig;

import java.util.Map;
import java.util.SortedMap;

/**
 * A snapshot of a signing queue's counters, which run from when it was built. A list counts as its
 * messages. If one part of a list fails, its parts that are still unsigned count as cancelled.
 *
 * @param signed messages signed
 * @param failed messages that failed or were refused, by reason; a reason with none is absent
 * @param cancelled messages withdrawn because the caller cancelled or completed their future
 * @param seals batches taken for sealing, each of which costs at most one public-key signature
 * @param failedSeals seals that failed, were wrong, came too late, or that the key's terms refused
 * @param batchSizes batches, counted under their size rounded up to a power of two
 * @param depth messages accepted and not yet answered
 * @param depthBytes an estimate of the memory that those messages hold
 */
public record SignStats(
    long signed,
    Map<SignException.Reason, Long> failed,
    long cancelled,
    long seals,
    long failedSeals,
    SortedMap<Integer, Long> batchSizes,
    long depth,
    long depthBytes) {}
