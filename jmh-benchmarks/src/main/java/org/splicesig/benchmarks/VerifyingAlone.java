package org.splicesig.benchmarks;

import org.splicesig.StandaloneVerifier;
import org.splicesig.VerificationException;

/** The standalone verifier, on messages of which no two in a row share a batch. */
final class VerifyingAlone implements Load {
  private static final int PASS = 64;

  private final Corpus corpus;
  private final Bodies bodies = new Bodies();
  private int next;

  VerifyingAlone(Corpus corpus) {
    this.corpus = corpus;
  }

  @Override
  public long run(long nanos) throws Exception {
    return Load.repeat(nanos, this::pass);
  }

  private long pass() throws VerificationException {
    StandaloneVerifier verifier = new StandaloneVerifier(corpus.trust);
    for (int i = 0; i < PASS; i++) {
      next = (next + Signing.BATCH + 1) % corpus.size();
      corpus.confirm(
          next,
          verifier.verify(corpus.signer(next), bodies.message(next), corpus.signatures[next]));
    }
    return PASS;
  }
}
