package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResultException.require;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.splicesig.RejectedException;
import org.splicesig.verify.Policy;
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
      AtomicInteger next = new AtomicInteger();
      Callers.run(callers, () -> call(queue, next));
      VerifyStats stats = queue.stats();
      require(stats.valid() == corpus.messages(), "not every message was accepted");
      require(stats.publicKeyChecks() > 0, "messages were accepted with no seal checked");
      messages += stats.valid();
      checks += stats.publicKeyChecks();
      return corpus.messages();
    }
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
  private OutstandingFutures<Object> call(VerifyQueue queue, AtomicInteger next) {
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
      VerifyQueue queue,
      int from,
      int to,
      Submissions submissions,
      OutstandingFutures<Object> window) {
    for (int i = from; i < to; i++) {
      CompletableFuture<?> verdict =
          style == Style.DEFERRED
              ? submissions.defer(queue, corpus.signer(i), corpus.number(i), corpus.signatures[i])
              : submissions.verify(queue, corpus.signer(i), corpus.number(i), corpus.signatures[i]);
      while (style == Style.STEPPED && !verdict.isDone() && queue.process()) {}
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
      forged =
          new Submissions(corpus.traffic).verify(queue, corpus.signer(0), -1, corpus.signatures[0]);
    }
    require(
        forged.handle((verdict, failure) -> failure instanceof RejectedException).join(),
        "a forgery was not rejected");
  }
}
