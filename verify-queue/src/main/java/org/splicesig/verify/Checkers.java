package org.splicesig.verify;

import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.internal.HashChecker;
import org.splicesig.internal.HashChecker.Claim;

/**
 * Lends each arrival the hash checker likeliest to remember its batch, so that callers check hashes
 * in parallel and outside the queue's lock. A wrong guess, or one that a forger steers, costs only
 * the hashing that it would have saved. Thread-safe.
 */
final class Checkers {
  /** A signature larger than any key's is not worth keeping a copy of. */
  private static final int MAX_REMEMBERED_BYTES = 16 << 10;

  /** Inside the batch root, whether the head's length takes one byte or two. */
  private static final int ROOT_BYTE = 40;

  /** Lent by its flag: writing references to the table would make work for the collector. */
  private record Loan(AtomicBoolean taken, HashChecker checker) {}

  private final AtomicReferenceArray<@Nullable Loan> slots;

  /** Takes a power of two. */
  Checkers(int slots) {
    this.slots = new AtomicReferenceArray<>(slots);
  }

  Claim check(Message message, byte[] signature) throws RejectedException {
    if (signature.length <= ROOT_BYTE || signature.length > MAX_REMEMBERED_BYTES) {
      return new HashChecker().check(message, signature);
    }
    // Threads that share a batch each follow their own run of its leaves.
    int slot = (signature[ROOT_BYTE] + (int) Thread.currentThread().getId()) & (slots.length() - 1);
    Loan loan = slots.getAcquire(slot);
    if (loan == null || !loan.taken.compareAndSet(false, true)) {
      loan = new Loan(new AtomicBoolean(true), new HashChecker());
      slots.setRelease(slot, loan);
    }
    Claim claim;
    try {
      claim = loan.checker.check(message, signature);
    } catch (RejectedException e) {
      loan.taken.setRelease(false);
      throw e;
    }
    // Not in a finally block: any other failure may have left the checker half updated.
    loan.taken.setRelease(false);
    return claim;
  }
}
