package org.splicesig.benchmarks;

import java.security.GeneralSecurityException;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.infra.Blackhole;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.StandaloneVerifier;
import org.splicesig.VerificationException;

/** Signing at saturation, from one caller. */
public class Signing extends Workload {
  private final PlainEd25519 plain = new PlainEd25519();

  /** The queue's largest batch, or 0 for its default. */
  @Param("0")
  public int maxBatch;

  @Benchmark
  @OperationsPerInvocation(PLAIN_MESSAGES)
  public void plain(Blackhole sink) throws GeneralSecurityException {
    for (int i = 0; i < PLAIN_MESSAGES; i++) {
      sink.consume(plain.sign(bodies[i]));
    }
  }

  @Benchmark
  @OperationsPerInvocation(MESSAGES)
  public void queue(Blackhole sink) throws VerificationException {
    SignQueue.Builder builder = SignQueue.builder(key);
    Window<byte[]> window = new Window<>(1 << 14, sink::consume);
    try (SignQueue queue = (maxBatch > 0 ? builder.maxBatch(maxBatch) : builder).build()) {
      for (byte[] body : bodies) {
        window.add(queue.sign(Message.of(body), "stream"));
      }
    }
    new StandaloneVerifier(trust)
        .verify("signer", Message.of(bodies[MESSAGES - 1]), window.finish());
  }
}
