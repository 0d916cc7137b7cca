package org.splicesig.benchmarks;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.splicesig.Signer;
import org.splicesig.keys.VerifyingKey;

/** Signs single messages for an open loop, and audits the signatures. */
final class OpenLoopSigning implements OpenLoopLoad.Work<byte[]> {
  /** Holds the sample of a run of eight million messages. */
  private static final int SAMPLE_BYTES = 96 << 20;

  private final NumberedBodies bodies = new NumberedBodies();
  private final RetainedSignatures sample =
      new RetainedSignatures(TrafficShape.ONE_STREAM, SAMPLE_BYTES);
  private final Signer signer;
  private final VerifyingKey key;
  private SignatureAudit audit = new SignatureAudit(sample);

  OpenLoopSigning(Signer signer, VerifyingKey key) {
    this.signer = signer;
    this.key = key;
  }

  @Override
  public void prepare(int messages) {
    audit = new SignatureAudit(sample);
  }

  @Override
  public CompletableFuture<byte[]> send(int number) {
    return signer.sign(bodies.message(number), SigningLoad.STREAM);
  }

  @Override
  public void accept(long number, byte[] signature) {
    audit.accept(number, signature);
  }

  @Override
  public void check() {
    SignatureAudit.check(List.of(audit), key);
  }
}
