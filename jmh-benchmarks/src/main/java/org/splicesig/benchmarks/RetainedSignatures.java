package org.splicesig.benchmarks;

import java.nio.ByteBuffer;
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
  private final ByteBuffer packed;
  private int skip;

  RetainedSignatures(TrafficShape traffic) {
    this(traffic, 0);
  }

  /**
   * Copies signatures into one array of this size, while they fit. A collection then has none of
   * them to move, which would lengthen its pause.
   */
  RetainedSignatures(TrafficShape traffic, int packedBytes) {
    this.traffic = traffic;
    packed = ByteBuffer.allocate(packedBytes);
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
    if (packed.remaining() >= Long.BYTES + Integer.BYTES + signature.length) {
      packed.putLong(number).putInt(signature.length).put(signature);
    } else {
      all.add(new Signed(number, signature));
    }
  }

  /** Verifies each kept signature under the strict policy, then empties the sample. */
  void verify(VerifyingKey key) {
    Submissions submissions = new Submissions(traffic);
    TrustStore trust = new TrustStore().add("signer", key);
    try (VerifyQueue queue = VerifyQueue.builder(trust).policy(Policy.STRICT).stepped().build()) {
      OutstandingFutures.Sink<byte[]> check =
          (number, signature) -> {
            CompletableFuture<?> verdict = submissions.verify(queue, "signer", number, signature);
            while (!verdict.isDone() && queue.process()) {}
            verdict.join();
          };
      for (packed.flip(); packed.hasRemaining(); ) {
        long number = packed.getLong();
        byte[] signature = new byte[packed.getInt()];
        packed.get(signature);
        check.accept(number, signature);
      }
      all.forEach(signed -> check.accept(signed.number, signed.signature));
    } catch (CompletionException e) {
      throw new WrongResultException("a signature does not verify", e.getCause());
    }
    packed.clear();
    all.clear();
  }
}
