package org.splicesig.benchmarks;

import java.security.GeneralSecurityException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.DoubleStream;
import org.splicesig.SignQueue;
import org.splicesig.keys.SigningKey;

/** Signs one message at a time, pausing before each, and records each round's median latency. */
final class LoneMessageLatency implements MeasuredLoad {
  /** Long enough for every thread to have parked. */
  private static final long PAUSE_NANOS = 1_000_000;

  private interface Check {
    void verify(RetainedSignatures kept) throws GeneralSecurityException;
  }

  private final Function<byte[], CompletableFuture<byte[]>> signer;
  private final Check check;
  private final NumberedBodies bodies;
  private final RetainedSignatures kept = new RetainedSignatures(TrafficShape.ONE_STREAM);
  private final List<Double> medians = new ArrayList<>();
  private boolean pausing;
  private long next;

  private LoneMessageLatency(
      NumberedBodies bodies, Function<byte[], CompletableFuture<byte[]>> signer, Check check) {
    this.bodies = bodies;
    this.signer = signer;
    this.check = check;
  }

  static Ratio measure(Effort effort) throws Exception {
    SigningKey key = SigningKey.generate();
    PerMessageSigner plain = PerMessageSigner.accpEd25519();
    ExecutorService thread = Executors.newSingleThreadExecutor();
    try (SignQueue queue = SignQueue.create(key)) {
      LoneMessageLatency ours =
          new LoneMessageLatency(
              new NumberedBodies(),
              body -> queue.sign(NumberedBodies.messageOf(body), SigningLoad.STREAM),
              kept -> kept.verify(key.publicKey()));
      LoneMessageLatency baseline =
          new LoneMessageLatency(
              NumberedBodies.endingInContext(TrafficShape.ONE_STREAM),
              body -> CompletableFuture.supplyAsync(() -> sign(plain, body), thread),
              plain::confirm);
      // Warm up without pauses: with them, the JIT would take minutes to compile the code.
      boolean settled = effort.plan(6, 0.1, 1).warmUp(ours, baseline);
      ours.pausing = true;
      baseline.pausing = true;
      InterleavedRounds rounds = effort.plan(1, 0.1, 31);
      rounds.measure(ours, baseline);
      return Ratio.of(ours.last(rounds.count()), baseline.last(rounds.count()), settled);
    } finally {
      thread.shutdown();
    }
  }

  private static byte[] sign(PerMessageSigner plain, byte[] body) {
    try {
      return plain.sign().apply(body);
    } catch (GeneralSecurityException e) {
      throw new CompletionException(e);
    }
  }

  @Override
  public long run(long nanos) throws Exception {
    DoubleStream.Builder latencies = DoubleStream.builder();
    long messages =
        MeasuredLoad.repeat(
            nanos,
            () -> {
              latencies.add((double) signOne());
              return 1;
            });
    medians.add(Quantiles.median(latencies.build().toArray()));
    return messages;
  }

  private long signOne() {
    LockSupport.parkNanos(pausing ? PAUSE_NANOS : 0);
    byte[] body = bodies.body(next);
    long start = System.nanoTime();
    byte[] signature = signer.apply(body).join();
    long latency = System.nanoTime() - start;
    if (pausing || kept.isDue()) {
      kept.add(next, signature);
    }
    next++;
    return latency;
  }

  @Override
  public void check() throws GeneralSecurityException {
    check.verify(kept);
  }

  private double[] last(int rounds) {
    return medians.stream().skip(medians.size() - rounds).mapToDouble(median -> median).toArray();
  }
}
