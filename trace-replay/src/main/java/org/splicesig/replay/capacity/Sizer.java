package org.splicesig.replay.capacity;

import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.run.Meter;

/** Turns one core's peak rates into what the busiest server needs for a load. */
public record Sizer(Spread spread, double targetRate, double headroom, int coresPerReplica) {
  /** A verifying queue's default capacity and intake, past which it defers no more. */
  private static final double QUEUE_BYTES = 80 << 20;

  /** Taken for a deferred message if the trial ended with none to measure. */
  private static final double DEFERRED_BYTES = 1_000;

  private static final double DAY = 86_400;

  /** Both curves must have a peak. */
  public Capacity.Sizing size(Prober prober, Capacity.Curve signing, Capacity.Curve verifying) {
    double signed = spread.serverRate(Stage.SIGNING, targetRate);
    double verified = spread.serverRate(Stage.VERIFYING, targetRate);
    long signers = cores(signed, signing);
    long verifiers = cores(verified, verifying);
    // Batches, and so key operations and signature sizes, depend on each core's own load.
    Trial signer = prober.trial(Stage.SIGNING, signed / signers, 1);
    Trial verifier = prober.trial(Stage.VERIFYING, verified / verifiers, 1);
    Census.Load out = spread.mix(Stage.SIGNING);
    Census.Load in = spread.mix(Stage.VERIFYING);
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
        (long) Math.min(verifiers * QUEUE_BYTES, backlogBytes(verified, in, verifier.meter())),
        signed * (out.sentBytes + out.sent * signer.signatureBytes()) / out.signed,
        verified * (in.receivedBytes / in.received + verifier.signatureBytes()),
        DAY * (signed * signer.signatureBytes() + verified * verifier.signatureBytes()),
        signed * signer.keyOperationsPerMessage(),
        verified * verifier.keyOperationsPerMessage());
  }

  private long cores(double rate, Capacity.Curve curve) {
    return (long) Math.ceil(rate / (curve.peakServerRate() * (1 - headroom)));
  }

  /** By Little's law, as if no later check decided a deferred message early. */
  private static double backlogBytes(double rate, Census.Load in, Meter meter) {
    double each = meter.bytesPerDeferred() > 0 ? meter.bytesPerDeferred() : DEFERRED_BYTES;
    return rate * in.deferredSeconds / in.received * each;
  }

  private String name() {
    if (spread.homes.isRandom()) {
      return "the busiest of " + spread.homes.servers();
    }
    String signer = spread.homes.name(spread.server(Stage.SIGNING));
    String verifier = spread.homes.name(spread.server(Stage.VERIFYING));
    return signer.equals(verifier) ? signer : signer + " to sign, " + verifier + " to verify";
  }
}
