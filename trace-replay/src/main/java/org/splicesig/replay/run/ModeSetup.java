package org.splicesig.replay.run;

import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.keys.Sealer;
import org.splicesig.replay.result.StreamChoice;

/**
 * How servers sign and verify in one mode.
 *
 * @param mode the signers' mode
 * @param stream what they name as the stream
 * @param sealLimits how they may use their keys
 * @param sealBytes the length of a seal
 * @param costs what the work costs; in real time, only an estimate
 * @param realKeys each server's key in real time, or null in virtual time
 * @param peerKeys likewise for simulated peers, which cannot wait for a remote sealer
 */
public record ModeSetup(
    SignMode mode,
    StreamChoice stream,
    SealLimits sealLimits,
    int sealBytes,
    QueueCosts costs,
    @Nullable IntFunction<Sealer> realKeys,
    @Nullable IntFunction<Sealer> peerKeys) {

  public boolean isRealTime() {
    return realKeys != null;
  }

  /** Returns a new fleet, with no state from earlier runs. */
  public Fleet fleet(int servers) {
    return new Fleet(this, servers, realKeys);
  }

  /** Returns new servers for {@link PeerSigners} to sign with. */
  public Fleet peers(int servers) {
    return new Fleet(this, servers, peerKeys);
  }

  /** Returns the longest that one public-key operation takes, or must wait for its turn. */
  public long slowestNanos() {
    double seal = sealLimits.isRemote() ? sealLimits.latencyNanos() : costs.seal();
    return (long) Math.max(seal + 1e9 / sealLimits.sealsPerSecond(), costs.check());
  }

  /** Returns the rules for a replay. Virtual time gives up later, to see if a queue recovers. */
  public Meter.Rules replayRules(long length) {
    return Meter.Rules.replay(length, slowestNanos(), isRealTime() ? 3 : 60);
  }

  /** Returns the rules for a steady load with a latency target of {@code accepted} nanoseconds. */
  public Meter.Rules trialRules(long length, long warmUp, long accepted) {
    long overload = Math.max(Meter.Rules.overload(slowestNanos()), 2 * accepted);
    return new Meter.Rules(
        length, warmUp, overload, 3 * overload, length / 20 + 3 * slowestNanos());
  }

  /** Returns the time between a signer's batches, when it has work and signs this many a second. */
  public long batchNanos(double perSecond) {
    double spare = Math.max(0.1, 1 - perSecond * costs.signMessage() / 1e9);
    double own = costs.signBatch() + (sealLimits.isRemote() ? costs.check() : costs.seal());
    return (long) Math.max(1, Math.max(sealLimits.nanosBetweenSeals(), own / spare));
  }
}
