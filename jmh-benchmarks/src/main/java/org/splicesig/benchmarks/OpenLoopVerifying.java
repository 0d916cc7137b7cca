package org.splicesig.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import org.splicesig.Verified;
import org.splicesig.verify.Verifier;

/**
 * Verifies a corpus of single messages for an open loop. Each pass has a new verifier, so that no
 * verdict is remembered, and all are started in advance, so that no start is timed.
 */
final class OpenLoopVerifying implements OpenLoopLoad.Work<Verified> {
  private final NumberedBodies bodies = new NumberedBodies();
  private final List<Verifier> passes = new ArrayList<>();
  private final SignedCorpus corpus;
  private final Callable<Verifier> verifiers;
  private final Runnable afterRun;

  /** {@code afterRun} is called once a run's verifiers are closed. */
  OpenLoopVerifying(SignedCorpus corpus, Callable<Verifier> verifiers, Runnable afterRun) {
    this.corpus = corpus;
    this.verifiers = verifiers;
    this.afterRun = afterRun;
  }

  @Override
  public void prepare(int messages) throws Exception {
    while ((long) passes.size() * corpus.size() < messages) {
      passes.add(verifiers.call());
    }
  }

  @Override
  public CompletableFuture<Verified> send(int number) {
    int i = number % corpus.size();
    return passes
        .get(number / corpus.size())
        .verify(corpus.signer(i), bodies.message(corpus.number(i)), corpus.signatures[i]);
  }

  @Override
  public void accept(long number, Verified verdict) {
    corpus.confirm(number % corpus.size(), verdict);
  }

  @Override
  public void check() {
    passes.forEach(Verifier::close);
    passes.clear();
    afterRun.run();
  }
}
