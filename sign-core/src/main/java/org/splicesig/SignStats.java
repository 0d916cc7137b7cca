package org.splicesig;

import java.util.Map;
import java.util.SortedMap;

/**
 * A signing queue's counts at one moment, since it was built.
 *
 * @param signed messages signed
 * @param failed messages not signed, refused ones included, by reason; absent means none
 * @param cancelled messages left out of their batch because their future was already done
 * @param seals public-key signatures asked for, one a batch
 * @param failedSeals those that failed, were wrong or came too late
 * @param batchSizes how many batches held up to each power of two messages, and over the last
 * @param depth messages accepted and not yet answered
 * @param depthBytes an estimate of the memory that they hold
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
