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
 * @param bundles whether each destination's messages are signed as lists
 * @param weight how many messages each played one stands for, in a virtual core's time and a
 *     queue's limits
 */
public record ModeSetup(
    SignMode mode,
    StreamChoice stream,
    SealLimits sealLimits,
    int sealBytes,
    QueueCosts costs,
    @Nullable IntFunction<Sealer> realKeys,
    @Nullable IntFunction<Sealer> peerKeys,
    boolean bundles,
    int weight) {
  /** How long a queue waits for the rest of the lists that closed together. */
  private static final long LINGER_NANOS = 1_000_000;

  /** Lists close this much less often than the key may seal, so a late seal delays no later one. */
  private static final double LIST_SLACK = 1.1;

  /** Creates the setup for single signatures. */
  public ModeSetup(
      SignMode mode,
      StreamChoice stream,
      SealLimits sealLimits,
      int sealBytes,
      QueueCosts costs,
      @Nullable IntFunction<Sealer> realKeys,
      @Nullable IntFunction<Sealer> peerKeys) {
    this(mode, stream, sealLimits, sealBytes, costs, realKeys, peerKeys, false, 1);
  }

  /** Returns this setup in virtual time, with another cap on a queue's seals and another weight. */
  public ModeSetup virtual(double sealsPerSecond, int newWeight) {
    SealLimits limits =
        new SealLimits(
            sealLimits.latencyNanos(),
            sealsPerSecond,
            sealLimits.sealsInFlight(),
            sealLimits.epochLength());
    return new ModeSetup(mode, stream, limits, sealBytes, costs, null, null, bundles, newWeight);
  }

  public boolean batches() {
    return mode != SignMode.SIMPLE;
  }

  public long lingerNanos() {
    return bundles && batches() ? LINGER_NANOS : 0;
  }

  /** Returns how long a server gathers its lists, or zero for single signatures. */
  public long listNanos() {
    return bundles ? listNanos(sealLimits) : 0;
  }

  /** Returns how long a server gathers its lists under these limits. */
  public static long listNanos(SealLimits limits) {
    return (long) Math.max(LINGER_NANOS, LIST_SLACK * limits.nanosBetweenSeals());
  }

  /** Returns the least time between a signer's batches, however fast its core is. */
  public double pacedNanos() {
    return Math.max((double) listNanos(), sealLimits.nanosBetweenSeals());
  }

  /**
   * Returns the longest time between seals with which a message is signed within {@code latency},
   * if it just misses a batch. It may be negative.
   */
  public double longestSealInterval(double latency, double perSecond) {
    double left =
        latency - sealLimits.latencyNanos() - costs.roundTrip() - lingerNanos() - ownBatchNanos();
    return left / (1 + busy(perSecond)) / (bundles ? LIST_SLACK : 1);
  }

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
    double turn = Math.max(1e9 / sealLimits.sealsPerSecond(), (double) listNanos()) + lingerNanos();
    return (long) (Math.max(seal + turn, costs.check()) + costs.roundTrip());
  }

  /** Returns the rules for a replay. Virtual time gives up later, to see if a queue recovers. */
  public Meter.Rules replayRules(long length) {
    return Meter.Rules.replay(length, slowestNanos(), isRealTime() ? 3 : 60);
  }

  /**
   * Returns the rules for a steady load of this many messages a second, with a latency target of
   * {@code accepted} nanoseconds. Real time allows more for catching up, since it has pauses.
   */
  public Meter.Rules trialRules(long length, long warmUp, long accepted, double perSecond) {
    long overload = Math.max(Meter.Rules.overload(slowestNanos()), 2 * accepted);
    long drain =
        length / (isRealTime() ? 20 : 100) + 3 * Math.max(slowestNanos(), batchNanos(perSecond));
    return new Meter.Rules(length, warmUp, overload, 3 * overload, drain);
  }

  /** Returns the time between a signer's batches, when it has work and signs this many a second. */
  public long batchNanos(double perSecond) {
    return (long)
        Math.max(1, Math.max(pacedNanos(), ownBatchNanos() / Math.max(0.1, 1 - busy(perSecond))));
  }

  /** Returns a core's time for a batch, apart from its messages. */
  private double ownBatchNanos() {
    return costs.signBatch() + (sealLimits.isRemote() ? costs.check() : costs.seal());
  }

  private double busy(double perSecond) {
    return perSecond * costs.signMessage() / 1e9;
  }
}
