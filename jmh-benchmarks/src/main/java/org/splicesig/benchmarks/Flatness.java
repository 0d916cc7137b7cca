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
final class Flatness {
  private static final int BATCHES_A_MILLION = 1_000_000 / Signing.BATCH + 1;
  private static final int SIGNERS_BATCH = 32;

  private Flatness() {}

  static Table measure(Effort effort) throws Exception {
    Table table =
        new Table(
            "Stepped queues, so that batches are equal, and the two ends take turns. Messages: the"
                + " first million against the tenth, by the wall clock. Signers: 10 against 10,000,"
                + " by CPU time, with batches of "
                + SIGNERS_BATCH
                + " and one check for each.");
    messages(table, effort.size(BATCHES_A_MILLION));
    signers(table, effort);
    return table;
  }

  private static void messages(Table table, int million) {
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
      double messages = (double) million * Signing.BATCH;
      add(table, "signing, by messages", young.signing / messages, old.signing / messages);
      add(table, "verifying, by messages", young.verifying / messages, old.verifying / messages);
    }
  }

  private static void signers(Table table, Effort effort) throws Exception {
    int many = effort.size(10_000);
    List<SigningKey> keys = Stream.generate(SigningKey::generate).limit(many).toList();
    try (Load few = receiver(keys.subList(0, 10), many);
        Load all = receiver(keys, many)) {
      List<Series> series = effort.plan(2, 0.1, 3).measure(few, all);
      add(table, "verifying, by signers", series.get(0).medianCpu(), series.get(1).medianCpu());
    }
  }

  private static Load receiver(List<SigningKey> keys, int batches) {
    Corpus corpus = Corpus.whole(keys, SignMode.SPLICED, SIGNERS_BATCH, batches);
    return new Verifying(corpus, Verifying.Style.STEPPED, 1);
  }

  private static void add(Table table, String work, double few, double many) {
    table.row("work", work).and("few, ns", few).and("many, ns", many).and("growth", many / few);
  }

  /** A signer, a verifier of all its messages, and the nanoseconds that each has used. */
  private static final class Link implements AutoCloseable {
    private final SigningKey key = SigningKey.generate();
    private final SignQueue signer = SignQueue.builder(key).stepped().build();
    private final VerifyQueue verifier =
        VerifyQueue.builder(new TrustStore().add("signer", key.publicKey())).stepped().build();
    private final Bodies bodies = new Bodies();
    private long next;
    long signing;
    long verifying;

    void passBatch() {
      long start = System.nanoTime();
      List<CompletableFuture<byte[]>> signatures = new ArrayList<>(Signing.BATCH);
      for (int i = 0; i < Signing.BATCH; i++) {
        signatures.add(signer.sign(bodies.message(next + i), Signing.STREAM));
      }
      Signing.drain(signer);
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
