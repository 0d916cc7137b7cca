package org.splicesig.verify;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.Verified;
import org.splicesig.internal.HashChecker.Claim;

/**
 * Accepts further messages of a batch whose head is good, without taking the queue's lock.
 *
 * <p>A message's own hashes are always checked first. If they give the same claim object that was
 * just accepted for that signer, only a change to the key could alter the verdict. So a shortcut
 * holds while the key's {@linkplain KeySource#lease lease} does and {@link #cancelAll} has not been
 * called. Revocation is therefore as immediate here as under the lock.
 */
final class AcceptFastPath {
  private record Shortcut(Claim claim, BooleanSupplier keyStands, long round, Verified verdict) {}

  private final AtomicReferenceArray<@Nullable Shortcut> slots;

  /** Written under the lock. */
  private volatile long round;

  /** {@code slots} must be a power of two. */
  AcceptFastPath(int slots) {
    this.slots = new AtomicReferenceArray<>(slots);
  }

  /** The caller must have held the lock since before it read the key. */
  void add(Claim claim, BooleanSupplier keyStands, Verified verdict) {
    slots.setRelease(slot(claim), new Shortcut(claim, keyStands, round, verdict));
  }

  /** Lock held. */
  @SuppressWarnings("NonAtomicVolatileUpdate")
  void cancelAll() {
    round++;
  }

  /** Returns the verdict if a shortcut gives it, and otherwise null. Needs no lock. */
  @SuppressWarnings("ReferenceEquality") // An equal copy only costs taking the lock.
  @Nullable Verified find(String signer, Claim claim) {
    Shortcut known = slots.getAcquire(slot(claim));
    return known != null
            && known.claim == claim
            && known.verdict.signer().equals(signer)
            && known.keyStands.getAsBoolean()
            && known.round == round
        ? known.verdict
        : null;
  }

  /** Depends on the thread, because threads that share a batch have different claim objects. */
  private int slot(Claim claim) {
    return (claim.entry().id().hashCode() + (int) Thread.currentThread().getId())
        & (slots.length() - 1);
  }
}
