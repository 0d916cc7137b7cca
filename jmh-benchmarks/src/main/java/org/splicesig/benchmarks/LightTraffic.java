package org.splicesig.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;
import org.splicesig.SignQueue;
import org.splicesig.Verified;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.verify.Policy;
import org.splicesig.verify.VerifyQueue;

/** Measures, in real time, what batching saves at rates far below saturation. */
final class LightTraffic {
  /** Parking overshoots by about this much, so the last part of a wait is a busy loop. */
  private static final long SPIN_NANOS = 100_000;

  private LightTraffic() {}

  static ResultTable measure(Effort effort) {
    SigningKey key = SigningKey.generate();
    add(new ResultTable("warm-up"), key, 20_000, effort.size(20_000));
    ResultTable table =
        new ResultTable(
            "For each message of one stream, with Poisson arrivals. The receivers get every message"
                + " at the pace that it was signed; the deferred one is forced once, at the end.");
    for (int rate : new int[] {100, 1000, 10_000}) {
      add(table, key, rate, effort.size(rate * 3 / 2));
    }
    return table;
  }

  private static void add(ResultTable table, SigningKey key, int rate, int messages) {
    NumberedBodies bodies = new NumberedBodies();
    Random random = new Random(rate);
    long[] signedAt = new long[messages];
    List<CompletableFuture<byte[]>> signatures = new ArrayList<>();
    SignQueue signer = SignQueue.create(key);
    try (signer) {
      long start = System.nanoTime();
      long due = start;
      for (int i = 0; i < messages; i++) {
        int number = i;
        due += (long) (random.nextExponential() * 1e9 / rate);
        await(due);
        signatures.add(
            signer
                .sign(bodies.message(i), SigningLoad.STREAM)
                .whenComplete((s, failure) -> signedAt[number] = System.nanoTime() - start));
      }
    }

    TrustStore trust = new TrustStore().add("signer", key.publicKey());
    VerifyQueue eager = VerifyQueue.create(trust);
    VerifyQueue deferred = VerifyQueue.builder(trust).policy(Policy.DEFERRED).build();
    List<CompletableFuture<Verified>> verdicts = new ArrayList<>();
    long bytes = 0;
    try (eager;
        deferred) {
      long start = System.nanoTime();
      for (int i = 0; i < messages; i++) {
        byte[] signature = signatures.get(i).join();
        bytes += signature.length;
        await(start + signedAt[i]);
        verdicts.add(eager.submit("signer", bodies.message(i), signature));
        verdicts.add(deferred.submit("signer", bodies.message(i), signature));
      }
    }
    verdicts.forEach(CompletableFuture::join);
    table
        .row("messages a second", rate)
        .and("messages", messages)
        .and("seals", (double) signer.stats().seals() / messages)
        .and("checks, eager", (double) eager.stats().publicKeyChecks() / messages)
        .and("checks, deferred", (double) deferred.stats().publicKeyChecks() / messages)
        .and("bytes", (double) bytes / messages);
  }

  private static void await(long time) {
    for (long left; (left = time - System.nanoTime()) > 0; ) {
      LockSupport.parkNanos(left - SPIN_NANOS);
    }
  }
}
