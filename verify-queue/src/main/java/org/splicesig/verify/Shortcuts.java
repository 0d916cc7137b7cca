package org.splicesig.verify;

import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.Verified;
import org.splicesig.internal.HashChecker.Claim;

/**
 * Repeats an acceptance without the queue's lock, for the rest of a batch whose head is good.
 *
 * <p>A message's own hashes are always checked first. If they give the very claim that was just
 * accepted for that signer, the graph has nothing to learn from it, and only the key can have
 * changed. So a shortcut holds while the key's source stands by it and {@link #cancelAll} has not
 * been called, which makes a revocation as immediate here as under the lock.
 */
final class Shortcuts {
  private record Shortcut(Claim claim, BooleanSupplier keyStands, long round, Verified verdict) {}

  private final AtomicReferenceArray<@Nullable Shortcut> slots;

  /** Written under the lock. */
  private volatile long round;

  /** Takes a power of two. */
  Shortcuts(int slots) {
    this.slots = new AtomicReferenceArray<>(slots);
  }

  /** Lock held, since before the key was read. */
  void add(Claim claim, BooleanSupplier keyStands, Verified verdict) {
    slots.setRelease(slot(claim), new Shortcut(claim, keyStands, round, verdict));
  }

  /** Lock held. */
  @SuppressWarnings("NonAtomicVolatileUpdate")
  void cancelAll() {
    round++;
  }

  /** Returns the verdict if a shortcut gives it, and otherwise null. Needs no lock. */
  @SuppressWarnings("ReferenceEquality") // An equal claim takes the long way.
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

  /** Threads that share a batch each have a claim of their own. */
  private int slot(Claim claim) {
    return (claim.entry().id().hashCode() + (int) Thread.currentThread().getId())
        & (slots.length() - 1);
  }
}
