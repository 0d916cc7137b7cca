package org.splicesig.verify;

import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.VerificationException;
import org.splicesig.internal.Runner;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.TrustedKey;

/**
 * What is known of keys at this moment. Called under the queue's lock, and never blocks. The
 * defaults suit a source that always knows.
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
   * Returns a test, which needs no lock, of whether a key that was just found still stands. It need
   * not notice an invalidation or a later look-up's answer.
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
    return Runner.NEVER;
  }

  default long lookups() {
    return 0;
  }

  /** Drops the look-ups that are planned or under way. */
  default void abandon() {}
}
