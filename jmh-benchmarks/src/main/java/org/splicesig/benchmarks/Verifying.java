package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.WrongResult.require;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.splicesig.RejectedException;
import org.splicesig.Verified;
import org.splicesig.verify.Policy;
import org.splicesig.verify.VerifyQueue;
import org.splicesig.verify.VerifyStats;

/** Verifies a corpus repeatedly, with a new queue each time so that no verdict is cached. */
final class Verifying implements Load {
  enum Style {
    /** The default settings. */
    EAGER,
    /** The deferred policy, and one force at the end. */
    DEFERRED,
    /** No thread but the caller's, which steps the queue whenever a verdict is not ready. */
    STEPPED
  }

  private final Corpus corpus;
  private final Style style;
  private final int callers;
  private long messages;
  private long checks;

  Verifying(Corpus corpus, Style style, int callers) {
    this.corpus = corpus;
    this.style = style;
    this.callers = callers;
  }

  static Verifying saturated(Corpus corpus) {
    return new Verifying(corpus, Style.EAGER, 1);
  }

  @Override
  public long run(long nanos) throws Exception {
    return Load.repeat(nanos, this::pass);
  }

  private long pass() {
    try (VerifyQueue queue = newQueue()) {
      AtomicInteger next = new AtomicInteger();
      Callers.run(callers, () -> call(queue, next));
      VerifyStats stats = queue.stats();
      require(stats.valid() == corpus.size(), "not every message was accepted");
      require(stats.publicKeyChecks() > 0, "messages were accepted with no seal checked");
      messages += stats.valid();
      checks += stats.publicKeyChecks();
      return corpus.size();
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
  private Window<Verified> call(VerifyQueue queue, AtomicInteger next) {
    Bodies bodies = new Bodies();
    int size = corpus.size();
    Window<Verified> window =
        new Window<>(
            style == Style.DEFERRED ? size : Math.min(size, Window.SATURATING), corpus::confirm);
    for (int from; (from = next.getAndAdd(Signing.BATCH)) < size; ) {
      submit(queue, from, Math.min(size, from + Signing.BATCH), bodies, window);
    }
    if (style == Style.DEFERRED) {
      queue.forceAll().join();
    }
    window.finish();
    return window;
  }

  private void submit(VerifyQueue queue, int from, int to, Bodies bodies, Window<Verified> window) {
    for (int i = from; i < to; i++) {
      CompletableFuture<Verified> verdict =
          style == Style.DEFERRED
              ? queue.submit(corpus.signer(i), bodies.message(i), corpus.signatures[i])
              : queue.verify(corpus.signer(i), bodies.message(i), corpus.signatures[i]);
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
    CompletableFuture<Verified> forged;
    try (VerifyQueue queue = newQueue()) {
      forged = queue.verify(corpus.signer(0), new Bodies().message(-1), corpus.signatures[0]);
    }
    require(
        forged.handle((verdict, failure) -> failure instanceof RejectedException).join(),
        "a forgery was not rejected");
  }
}
