package org.splicesig.benchmarks;

import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.Signer;
import org.splicesig.Verified;
import org.splicesig.verify.VerifyQueue;

/** Verifying at saturation, from one caller that receives every message in order. */
public class Verifying extends Workload {
  private final PlainEd25519 plain = new PlainEd25519();
  private final byte[][] plainSignatures = new byte[PLAIN_MESSAGES][];
  private final byte[][] signatures = new byte[MESSAGES][];

  @Setup
  public void sign() throws GeneralSecurityException {
    for (int i = 0; i < PLAIN_MESSAGES; i++) {
      plainSignatures[i] = plain.sign(bodies[i]);
    }
    List<CompletableFuture<byte[]>> signed = new ArrayList<>();
    // Lingering makes the batches full, as a saturated signer's are.
    try (Signer queue = SignQueue.builder(key).linger(Duration.ofSeconds(1)).build()) {
      for (byte[] body : bodies) {
        signed.add(queue.sign(Message.of(body), "stream"));
      }
    }
    for (int i = 0; i < MESSAGES; i++) {
      signatures[i] = signed.get(i).join();
    }
  }

  @Benchmark
  @OperationsPerInvocation(PLAIN_MESSAGES)
  public void plain() throws GeneralSecurityException {
    for (int i = 0; i < PLAIN_MESSAGES; i++) {
      plain.verify(bodies[i], plainSignatures[i]);
    }
  }

  /** A new queue each time, so that none is shown a signature that it has seen. */
  @Benchmark
  @OperationsPerInvocation(MESSAGES)
  public Verified queue(Blackhole sink) {
    Window<Verified> window = new Window<>(1 << 14, sink::consume);
    try (VerifyQueue queue = VerifyQueue.create(trust)) {
      for (int i = 0; i < MESSAGES; i++) {
        window.add(queue.submit("signer", Message.of(bodies[i]), signatures[i]));
      }
    }
    return window.finish();
  }
}
