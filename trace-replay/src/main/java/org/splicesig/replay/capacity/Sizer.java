package org.splicesig.replay.capacity;

import org.splicesig.SignMode;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Stage;

/** Turns one core's peak rates into what the busiest server needs for a load. */
public record Sizer(LoadScaler scaler, double targetRate, double headroom, int coresPerReplica) {
  /** A verifying queue's default memory for waiting and new messages, which caps its backlog. */
  private static final double QUEUE_BYTES = 80 << 20;

  /** The assumed size of a deferred message, if the trial ended with none to measure. */
  private static final double DEFERRED_BYTES = 1_000;

  /** Sizes the busiest server. Both curves must have a peak rate above zero. */
  public Capacity.Sizing size(Prober prober, Capacity.Curve signing, Capacity.Curve verifying) {
    double signed = scaler.serverRate(Stage.SIGNING, targetRate);
    double verified = scaler.serverRate(Stage.VERIFYING, targetRate);
    long signers = cores(signed, signing);
    long verifiers = cores(verified, verifying);
    // Batches, and so key operations and signature sizes, depend on each core's own load.
    QueueTrial signer = prober.trial(Stage.SIGNING, signed / signers, 1);
    QueueTrial verifier = prober.trial(Stage.VERIFYING, verified / verifiers, 1);
    ServerLoads.Load out = scaler.mix(Stage.SIGNING);
    ServerLoads.Load in = scaler.mix(Stage.VERIFYING);
    return new Capacity.Sizing(
        targetRate,
        headroom,
        name(),
        signed,
        verified,
        signers,
        verifiers,
        (signers + verifiers + coresPerReplica - 1) / coresPerReplica,
        coresPerReplica,
        (long) Math.min(verifiers * QUEUE_BYTES, backlogBytes(verified, in, verifier)),
        signed * (out.sentBytes + out.sent * signer.signatureBytes()) / out.signed,
        verified * (in.receivedBytes / in.received + verifier.signatureBytes()),
        ServerLoads.DAY * (signed * signer.signatureBytes() + verified * verifier.signatureBytes()),
        signed * signer.keyOperationsPerMessage(),
        verified * verifier.keyOperationsPerMessage());
  }

  private long cores(double rate, Capacity.Curve curve) {
    return (long) Math.ceil(rate / (curve.peakServerRate() * (1 - headroom)));
  }

  /** Applies Little's law, assuming that no check decides a deferred message early. */
  private static double backlogBytes(double rate, ServerLoads.Load in, QueueTrial trial) {
    double measured = trial.meter().bytesPerDeferred();
    double deferred =
        trial.setup().mode() == SignMode.SPLICED ? in.deferredSeconds / in.received : 0;
    return Math.max(1, rate * (deferred + trial.latency().max() / 1e3))
        * (measured > 0 ? measured : DEFERRED_BYTES);
  }

  private String name() {
    if (scaler.homes.isRandom()) {
      return "the busiest of " + scaler.homes.servers();
    }
    String signer = scaler.homes.name(scaler.server(Stage.SIGNING));
    String verifier = scaler.homes.name(scaler.server(Stage.VERIFYING));
    return signer.equals(verifier) ? signer : signer + " to sign, " + verifier + " to verify";
  }
}
