package org.splicesig.benchmarks;

import org.splicesig.StandaloneVerifier;
import org.splicesig.VerificationException;

/** The standalone verifier, on messages of which no two in a row share a batch. */
final class StandaloneVerifyLoad implements MeasuredLoad {
  private static final int PASS = 64;

  private final SignedCorpus corpus;
  private final NumberedBodies bodies = new NumberedBodies();
  private int next;

  StandaloneVerifyLoad(SignedCorpus corpus) {
    this.corpus = corpus;
  }

  @Override
  public long run(long nanos) throws Exception {
    return MeasuredLoad.repeat(nanos, this::pass);
  }

  private long pass() throws VerificationException {
    StandaloneVerifier verifier = new StandaloneVerifier(corpus.trust);
    for (int i = 0; i < PASS; i++) {
      next = (next + SigningLoad.BATCH + 1) % corpus.size();
      corpus.confirm(
          next,
          verifier.verify(
              corpus.signer(next), bodies.message(corpus.number(next)), corpus.signatures[next]));
    }
    return PASS;
  }
}
