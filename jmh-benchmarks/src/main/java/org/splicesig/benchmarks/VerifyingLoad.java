package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.splicesig.RejectedException;
import org.splicesig.verify.Policy;
import org.splicesig.verify.Verifier;
import org.splicesig.verify.VerifyQueue;
import org.splicesig.verify.VerifyStats;

/** Verifies a corpus repeatedly, with a new queue each time so that no verdict is cached. */
final class VerifyingLoad implements MeasuredLoad {
  enum Style {
    /** The default settings. */
    EAGER,
    /** The deferred policy, and one force at the end. */
    DEFERRED,
    /** No thread but the caller's, which steps the queue whenever a verdict is not ready. */
    STEPPED
  }

  private final SignedCorpus corpus;
  private final Style style;
  private final int callers;
  private long messages;
  private long checks;

  VerifyingLoad(SignedCorpus corpus, Style style, int callers) {
    this.corpus = corpus;
    this.style = style;
    this.callers = callers;
  }

  static VerifyingLoad saturated(SignedCorpus corpus) {
    return new VerifyingLoad(corpus, Style.EAGER, 1);
  }

  @Override
  public long run(long nanos) throws Exception {
    return MeasuredLoad.repeat(nanos, this::pass);
  }

  private long pass() {
    try (VerifyQueue queue = newQueue()) {
      submitAll(queue);
      VerifyStats stats = queue.stats();
      require(stats.valid() == corpus.messages(), "not every message was accepted");
      require(stats.publicKeyChecks() > 0, "messages were accepted with no seal checked");
      messages += stats.valid();
      checks += stats.publicKeyChecks();
      return corpus.messages();
    }
  }

  /** Has this verifier decide the whole corpus once, and checks each verdict. */
  void submitAll(Verifier verifier) {
    AtomicInteger next = new AtomicInteger();
    Callers.run(callers, () -> call(verifier, next));
  }

  private VerifyQueue newQueue() {
    VerifyQueue.Builder builder = VerifyQueue.builder(corpus.trust);
    return switch (style) {
      case EAGER -> builder.build();
      case DEFERRED -> builder.policy(Policy.DEFERRED).build();
      case STEPPED -> builder.stepped().build();
    };
  }

  /** Runs one caller, which claims 8,192 messages at a time until none is left. */
  private OutstandingFutures<Object> call(Verifier queue, AtomicInteger next) {
    Submissions submissions = new Submissions(corpus.traffic);
    int size = corpus.size();
    int claim = SigningLoad.BATCH / corpus.traffic.list();
    int saturating = OutstandingFutures.SATURATING / corpus.traffic.list();
    OutstandingFutures<Object> window =
        new OutstandingFutures<>(
            style == Style.DEFERRED ? size : Math.min(size, saturating), corpus::confirm);
    for (int from; (from = next.getAndAdd(claim)) < size; ) {
      submit(queue, from, Math.min(size, from + claim), submissions, window);
    }
    if (style == Style.DEFERRED) {
      queue.forceAll().join();
    }
    window.finish();
    return window;
  }

  private void submit(
      Verifier queue,
      int from,
      int to,
      Submissions submissions,
      OutstandingFutures<Object> window) {
    for (int i = from; i < to; i++) {
      CompletableFuture<?> verdict =
          style == Style.DEFERRED
              ? submissions.defer(queue, corpus.signer(i), corpus.number(i), corpus.signatures[i])
              : submissions.verify(queue, corpus.signer(i), corpus.number(i), corpus.signatures[i]);
      while (style == Style.STEPPED && !verdict.isDone() && ((VerifyQueue) queue).process()) {}
      window.add(i, verdict);
    }
  }

  double messagesPerCheck() {
    return (double) messages / checks;
  }

  /** Checks that a forgery is rejected, since the timed rounds use only valid signatures. */
  @Override
  public void close() {
    CompletableFuture<?> forged;
    try (VerifyQueue queue = newQueue()) {
      forged = corpus.verifyFirst(queue, corpus.signer(0), -1);
    }
    requireRejected(forged);
  }

  static void requireRejected(CompletableFuture<?> forged) {
    require(
        forged.handle((verdict, failure) -> failure instanceof RejectedException).join(),
        "a forgery was not rejected");
  }
}
