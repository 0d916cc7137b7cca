package org.splicesig.verify;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.internal.HashChecker;
import org.splicesig.internal.HashChecker.Claim;

/**
 * A pool of hash checkers, so that callers check hashes in parallel and outside the queue's lock. A
 * checker reuses work from its last signature, so each signature goes to the checker likeliest to
 * have seen its batch. A wrong guess, even one that a forger causes, only costs more hashing.
 *
 * <p>A new batch goes to the thread's own checker, which is in the CPU's cache. A batch that
 * returns after other batches gets a separate checker. Thread-safe.
 */
final class HashCheckerPool {
  /** A signature larger than any key's is not worth keeping a copy of. */
  private static final int MAX_REMEMBERED_BYTES = 16 << 10;

  /** An offset in a signature that is inside the batch root, for both kinds of head. */
  private static final int ROOT_AT = 40;

  private static final VarHandle INTS =
      MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.LITTLE_ENDIAN);

  /** A checker with an in-use flag. Swapping references in the pool would add GC work. */
  private static final class PooledChecker {
    final AtomicBoolean taken = new AtomicBoolean(true);
    final HashChecker checker = new HashChecker();

    /** Four bytes of the root of the batch last checked. Other threads may read a stale value. */
    int batch;
  }

  private final AtomicReferenceArray<@Nullable PooledChecker> slots;

  /** Four bytes of the root of each recent batch. Only a hint, so races on it are harmless. */
  private final int[] seen;

  /** {@code slots} must be a power of two. */
  HashCheckerPool(int slots) {
    this.slots = new AtomicReferenceArray<>(slots);
    seen = new int[slots];
  }

  private static int batchOf(byte[] signature) {
    return (int) INTS.get(signature, ROOT_AT);
  }

  private int slot(int batch) {
    // Depends on the thread, so that threads sharing a batch do not overwrite each other's paths.
    int own = (int) Thread.currentThread().getId() & (seen.length - 1);
    PooledChecker last = slots.getAcquire(own);
    if (last != null && last.batch == batch) {
      return own;
    }
    int shared = (batch + own) & (seen.length - 1);
    if (seen[shared] == batch) {
      return shared;
    }
    seen[shared] = batch;
    return own;
  }

  Claim check(Message message, byte[] signature) throws RejectedException {
    if (signature.length < ROOT_AT + Integer.BYTES || signature.length > MAX_REMEMBERED_BYTES) {
      return new HashChecker().check(message, signature);
    }
    int batch = batchOf(signature);
    int slot = slot(batch);
    PooledChecker pooled = slots.getAcquire(slot);
    if (pooled == null || !pooled.taken.compareAndSet(false, true)) {
      pooled = new PooledChecker();
      slots.setRelease(slot, pooled);
    }
    pooled.batch = batch;
    Claim claim;
    try {
      claim = pooled.checker.check(message, signature);
    } catch (RejectedException e) {
      pooled.taken.setRelease(false);
      throw e;
    }
    // Not in a finally block: any other failure may have left the checker half updated.
    pooled.taken.setRelease(false);
    return claim;
  }
}
