package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.splicesig.SignQueue;
import org.splicesig.Signer;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.VerifyingKey;

/** Keeps a signer saturated with one stream's messages. Closing it closes the signer. */
final class SigningLoad implements MeasuredLoad {
  static final String STREAM = "stream";

  /** The default largest batch of a local key. */
  static final int BATCH = 8192;

  private final Signer signer;
  private final VerifyingKey key;
  private final int window;
  private final int callers;
  private final Runnable afterBurst;
  private final AtomicLong next = new AtomicLong();
  private List<SignatureAudit> audits = List.of();
  private long messages;
  private long bytes;
  private long batches;

  private SigningLoad(
      Signer signer, VerifyingKey key, int window, int callers, Runnable afterBurst) {
    this.signer = signer;
    this.key = key;
    this.window = window;
    this.callers = callers;
    this.afterBurst = afterBurst;
  }

  /** Returns a load with one caller, who keeps up to {@code window} messages outstanding. */
  static SigningLoad with(Signer signer, VerifyingKey key, int window) {
    return new SigningLoad(signer, key, window, 1, () -> {});
  }

  /** A queue with the default settings. */
  static SigningLoad saturated(SigningKey key, int callers) {
    return new SigningLoad(
        SignQueue.create(key), key.publicKey(), OutstandingFutures.SATURATING, callers, () -> {});
  }

  /** One thread that submits a full batch and then steps the queue. */
  static SigningLoad stepped(SigningKey key) {
    SignQueue queue = SignQueue.builder(key).stepped().build();
    return new SigningLoad(queue, key.publicKey(), BATCH, 1, () -> drain(queue));
  }

  static void drain(SignQueue stepped) {
    while (stepped.process()) {}
  }

  @Override
  public long run(long nanos) {
    long deadline = System.nanoTime() + nanos;
    audits = Callers.run(callers, () -> call(deadline));
    return audits.stream().mapToLong(audit -> audit.messages).sum();
  }

  private SignatureAudit call(long deadline) {
    SignatureAudit audit = new SignatureAudit();
    NumberedBodies bodies = new NumberedBodies();
    OutstandingFutures<byte[]> outstanding = new OutstandingFutures<>(window, audit);
    int burst = Math.min(window, BATCH);
    do {
      submit(next.getAndAdd(burst), burst, bodies, outstanding);
      afterBurst.run();
      outstanding.poll();
    } while (System.nanoTime() - deadline < 0);
    outstanding.finish();
    return audit;
  }

  private void submit(
      long first, int count, NumberedBodies bodies, OutstandingFutures<byte[]> outstanding) {
    for (int i = 0; i < count; i++) {
      outstanding.add(first + i, signer.sign(bodies.message(first + i), STREAM));
    }
  }

  @Override
  public void check() {
    batches += SignatureAudit.check(audits, key);
    for (SignatureAudit audit : audits) {
      messages += audit.messages;
      bytes += audit.bytes;
    }
    audits = List.of();
    require(messages == next.get(), "not every message was signed");
  }

  double meanBytes() {
    return (double) bytes / messages;
  }

  double meanBatch() {
    return (double) messages / batches;
  }

  @Override
  public void close() {
    signer.close();
  }
}
