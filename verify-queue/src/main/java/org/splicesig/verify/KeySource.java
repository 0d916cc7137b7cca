package org.splicesig.verify;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.VerificationException;
import org.splicesig.internal.QueueRunner;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.TrustedKey;

/**
 * The queue's non-blocking view of trusted keys. Called under the queue's lock. The default methods
 * suit a source that holds all keys in memory and never needs a look-up.
 */
@FunctionalInterface
interface KeySource {
  /**
   * Returns a key, or null if that takes a {@link #lookUp}.
   *
   * @throws VerificationException if the signer has no such key, or its look-up has just failed
   */
  @Nullable TrustedKey find(String signer, KeyId id) throws VerificationException;

  /**
   * Returns a key from the newest answer about its signer, however old, or null if there is none.
   *
   * @throws VerificationException if that answer has no such key
   */
  default @Nullable TrustedKey newest(String signer, KeyId id) throws VerificationException {
    return find(signer, id);
  }

  /**
   * Returns a lock-free test of whether a key that {@link #find} just returned may still be used.
   * The test need not notice an invalidation or a later look-up, as those cancel all shortcuts.
   */
  default BooleanSupplier lease(String signer, TrustedKey key) {
    return () -> false;
  }

  /** Arranges a look-up, after which {@link #find} has an answer for this id. */
  default void lookUp(String signer, KeyId id) {}

  default void invalidate(String signer) {}

  /** Returns a call to make outside the lock, which starts a look-up or gives up on one. */
  default @Nullable Runnable takeDueCall() {
    return null;
  }

  default long nanosUntilDue() {
    return QueueRunner.NEVER;
  }

  default long lookups() {
    return 0;
  }

  /** Drops the look-ups that are planned or under way. */
  default void abandon() {}
}
