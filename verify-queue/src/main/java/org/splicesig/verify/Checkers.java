package org.splicesig.verify;

import java.util.concurrent.atomic.AtomicReferenceArray;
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
  private static final int MAX_SLOTS = 256;

  /** A signature larger than any key's is not worth keeping a copy of. */
  private static final int MAX_REMEMBERED_BYTES = 16 << 10;

  /** Inside the batch root, whether the head's length takes one byte or two. */
  private static final int ROOT_BYTE = 40;

  private final AtomicReferenceArray<HashChecker> slots;

  /** A queue that is told to remember few entries keeps few checkers too. */
  Checkers(int rememberedEntries) {
    int count = Math.max(1, Math.min(MAX_SLOTS, rememberedEntries / 32));
    slots = new AtomicReferenceArray<>(Integer.highestOneBit(count));
  }

  Claim check(Message message, byte[] signature) throws RejectedException {
    if (signature.length <= ROOT_BYTE || signature.length > MAX_REMEMBERED_BYTES) {
      return new HashChecker().check(message, signature);
    }
    // Threads that share a batch each follow their own run of its leaves.
    int slot = (signature[ROOT_BYTE] + (int) Thread.currentThread().getId()) & (slots.length() - 1);
    HashChecker checker = slots.getAndSet(slot, null);
    if (checker == null) {
      checker = new HashChecker();
    }
    Claim claim;
    try {
      claim = checker.check(message, signature);
    } catch (RejectedException e) {
      slots.setRelease(slot, checker);
      throw e;
    }
    // Not in a finally block: any other failure may have left the checker half updated.
    slots.setRelease(slot, checker);
    return claim;
  }
}
