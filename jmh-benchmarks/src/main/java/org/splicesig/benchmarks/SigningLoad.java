package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.splicesig.SignQueue;
import org.splicesig.Signer;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.VerifyingKey;

/** Keeps a signer saturated with single messages or lists. Closing it closes the signer. */
final class SigningLoad implements MeasuredLoad {
  static final String STREAM = "stream";

  /** The default largest batch of a local key. */
  static final int BATCH = 8192;

  private final Signer signer;
  private final VerifyingKey key;
  private final TrafficShape traffic;
  private final int window;
  private final int callers;
  private final Runnable afterBurst;
  private final AtomicLong next = new AtomicLong();
  private final List<SignatureAudit> unchecked = new ArrayList<>();
  private long messages;
  private long bytes;
  private long batches;

  private SigningLoad(
      Signer signer,
      VerifyingKey key,
      TrafficShape traffic,
      int window,
      int callers,
      Runnable afterBurst) {
    this.signer = signer;
    this.key = key;
    this.traffic = traffic;
    this.window = window;
    this.callers = callers;
    this.afterBurst = afterBurst;
  }

  /** Returns a load with one caller, who keeps up to {@code window} messages outstanding. */
  static SigningLoad with(Signer signer, VerifyingKey key, TrafficShape traffic, int window) {
    return new SigningLoad(signer, key, traffic, window, 1, () -> {});
  }

  /** A queue with the default settings. */
  static SigningLoad saturated(SigningKey key, TrafficShape traffic, int callers) {
    return new SigningLoad(
        SignQueue.create(key),
        key.publicKey(),
        traffic,
        OutstandingFutures.SATURATING,
        callers,
        () -> {});
  }

  /** One thread that submits a full batch and then steps the queue. */
  static SigningLoad stepped(SigningKey key) {
    SignQueue queue = SignQueue.builder(key).stepped().build();
    return new SigningLoad(
        queue, key.publicKey(), TrafficShape.ONE_STREAM, BATCH, 1, () -> drain(queue));
  }

  static void drain(SignQueue stepped) {
    while (stepped.process()) {}
  }

  @Override
  public long run(long nanos) {
    long deadline = System.nanoTime() + nanos;
    List<SignatureAudit> audits =
        Callers.run(
            callers,
            () -> {
              SignatureAudit audit = new SignatureAudit(traffic);
              call(audit, () -> System.nanoTime() - deadline < 0);
              return audit;
            });
    unchecked.addAll(audits);
    return audits.stream().mapToLong(audit -> audit.messages).sum();
  }

  /** Signs and checks the submissions below this number, and gives each result to the sink. */
  void signUpTo(int end, OutstandingFutures.Sink<byte[]> sink) {
    SignatureAudit audit = new SignatureAudit(traffic);
    call(
        (number, signature) -> {
          audit.accept(number, signature);
          sink.accept(number, signature);
        },
        () -> next.get() < end);
    unchecked.add(audit);
    check();
  }

  private void call(OutstandingFutures.Sink<byte[]> sink, BooleanSupplier goOn) {
    Submissions submissions = new Submissions(traffic);
    OutstandingFutures<byte[]> outstanding =
        new OutstandingFutures<>(window / traffic.list(), sink);
    int burst = Math.min(window, BATCH) / traffic.list();
    do {
      submit(next.getAndAdd(burst), burst, submissions, outstanding);
      afterBurst.run();
      outstanding.poll();
    } while (goOn.getAsBoolean());
    outstanding.finish();
  }

  private void submit(
      long first, int count, Submissions submissions, OutstandingFutures<byte[]> outstanding) {
    for (int i = 0; i < count; i++) {
      outstanding.add(first + i, submissions.sign(signer, first + i));
    }
  }

  @Override
  public void check() {
    batches += SignatureAudit.check(unchecked, key);
    for (SignatureAudit audit : unchecked) {
      messages += audit.messages;
      bytes += audit.bytes;
    }
    unchecked.clear();
    require(messages == next.get() * traffic.list(), "not every message was signed");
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
