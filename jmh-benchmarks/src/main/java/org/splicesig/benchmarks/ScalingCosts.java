package org.splicesig.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.Verified;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.verify.VerifyQueue;

/** Measures whether a message costs more once a queue has seen many messages or signers. */
final class ScalingCosts {
  private static final int BATCHES_A_MILLION = 1_000_000 / SigningLoad.BATCH + 1;
  private static final int SIGNERS_BATCH = 32;

  private ScalingCosts() {}

  static ResultTable measure(Effort effort) throws Exception {
    ResultTable table =
        new ResultTable(
            "Stepped queues, so that batches are equal, and the two ends take turns. Messages: the"
                + " first million against the tenth, by the wall clock. Signers: 10 against 10,000,"
                + " by CPU time, with batches of "
                + SIGNERS_BATCH
                + " and one check for each.");
    messages(table, effort.size(BATCHES_A_MILLION));
    signers(table, effort);
    return table;
  }

  private static void messages(ResultTable table, int million) {
    try (Link old = new Link();
        Link young = new Link()) {
      for (int i = 0; i < 9 * million; i++) {
        old.passBatch();
      }
      old.signing = 0;
      old.verifying = 0;
      for (int i = 0; i < million; i++) {
        (i % 2 == 0 ? old : young).passBatch();
        (i % 2 == 0 ? young : old).passBatch();
      }
      double messages = (double) million * SigningLoad.BATCH;
      add(table, "signing, by messages", young.signing / messages, old.signing / messages);
      add(table, "verifying, by messages", young.verifying / messages, old.verifying / messages);
    }
  }

  private static void signers(ResultTable table, Effort effort) throws Exception {
    int many = effort.size(10_000);
    List<SigningKey> keys = Stream.generate(SigningKey::generate).limit(many).toList();
    try (MeasuredLoad few = receiver(keys.subList(0, 10), many);
        MeasuredLoad all = receiver(keys, many)) {
      List<RoundTimes> series = effort.plan(2, 0.1, 3).measure(few, all);
      add(table, "verifying, by signers", series.get(0).medianCpu(), series.get(1).medianCpu());
    }
  }

  private static MeasuredLoad receiver(List<SigningKey> keys, int batches) {
    SignedCorpus corpus =
        SignedCorpus.whole(keys, SignMode.SPLICED, TrafficShape.ONE_STREAM, SIGNERS_BATCH, batches);
    return new VerifyingLoad(corpus, VerifyingLoad.Style.STEPPED, 1);
  }

  private static void add(ResultTable table, String work, double few, double many) {
    table.row("work", work).and("few, ns", few).and("many, ns", many).and("growth", many / few);
  }

  /** A signer, a verifier of all its messages, and the nanoseconds that each has used. */
  private static final class Link implements AutoCloseable {
    private final SigningKey key = SigningKey.generate();
    private final SignQueue signer = SignQueue.builder(key).stepped().build();
    private final VerifyQueue verifier =
        VerifyQueue.builder(new TrustStore().add("signer", key.publicKey())).stepped().build();
    private final NumberedBodies bodies = new NumberedBodies();
    private long next;
    long signing;
    long verifying;

    void passBatch() {
      long start = System.nanoTime();
      List<CompletableFuture<byte[]>> signatures = new ArrayList<>(SigningLoad.BATCH);
      for (int i = 0; i < SigningLoad.BATCH; i++) {
        signatures.add(signer.sign(bodies.message(next + i), SigningLoad.STREAM));
      }
      SigningLoad.drain(signer);
      long signed = System.nanoTime();
      for (CompletableFuture<byte[]> signature : signatures) {
        CompletableFuture<Verified> verdict =
            verifier.verify("signer", bodies.message(next++), signature.join());
        while (!verdict.isDone() && verifier.process()) {}
        verdict.join();
      }
      signing += signed - start;
      verifying += System.nanoTime() - signed;
    }

    @Override
    public void close() {
      signer.close();
      verifier.close();
    }
  }
}
