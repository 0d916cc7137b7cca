package org.splicesig.verify;

import java.util.Map;
import org.splicesig.RejectedException;
import org.splicesig.UndecidedException;

/**
 * A verifying queue's counts at one moment, since it was built.
 *
 * @param valid messages accepted
 * @param rejected messages rejected, by reason; absent means none
 * @param undecided messages failed without a verdict, by reason; absent means none
 * @param cancelled messages whose future the caller ended while they waited
 * @param publicKeyChecks seals checked
 * @param keyLookups calls to the resolver; a {@code TrustStore} needs none
 * @param depth messages submitted and not yet answered
 * @param depthBytes an estimate of the memory that they and their heads hold
 * @param rememberedEntries heads whose verdict is remembered
 */
public record VerifyStats(
    long valid,
    Map<RejectedException.Reason, Long> rejected,
    Map<UndecidedException.Reason, Long> undecided,
    long cancelled,
    long publicKeyChecks,
    long keyLookups,
    long depth,
    long depthBytes,
    long rememberedEntries) {}
