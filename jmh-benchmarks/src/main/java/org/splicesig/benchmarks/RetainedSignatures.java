package org.splicesig.benchmarks;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.verify.Policy;
import org.splicesig.verify.VerifyQueue;

/** Signatures or bundles that are kept to be verified in full, once the clock has stopped. */
final class RetainedSignatures {
  /** One signature in this many is kept. It is prime, so the sample covers all leaf indexes. */
  static final int STRIDE = 61;

  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Signed(long number, byte[] signature) {}

  final List<Signed> all = new ArrayList<>();
  final TrafficShape traffic;
  private int skip;

  RetainedSignatures(TrafficShape traffic) {
    this.traffic = traffic;
  }

  /** Returns whether to keep the next signature. The first is always kept. */
  boolean isDue() {
    if (skip-- > 0) {
      return false;
    }
    skip = STRIDE - 1;
    return true;
  }

  void add(long number, byte[] signature) {
    all.add(new Signed(number, signature));
  }

  /** Verifies each kept signature under the strict policy, then empties the sample. */
  void verify(VerifyingKey key) {
    Submissions submissions = new Submissions(traffic);
    TrustStore trust = new TrustStore().add("signer", key);
    try (VerifyQueue queue = VerifyQueue.builder(trust).policy(Policy.STRICT).stepped().build()) {
      for (Signed signed : all) {
        CompletableFuture<?> verdict =
            submissions.verify(queue, "signer", signed.number, signed.signature);
        while (!verdict.isDone() && queue.process()) {}
        verdict.join();
      }
    } catch (CompletionException e) {
      throw new WrongResultException("a signature does not verify", e.getCause());
    }
    all.clear();
  }
}
