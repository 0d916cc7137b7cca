package org.splicesig;

import java.util.concurrent.CompletableFuture;

/**
 * Signs messages. Thread-safe.
 *
 * <p>Each future completes exactly once, with a signature that verifies alone or with a {@link
 * SignException}. Cancelling a future affects no other.
 */
public interface Signer extends AutoCloseable {
  /** Signs a message that belongs to no stream. */
  CompletableFuture<byte[]> sign(Message message);

  /**
   * Signs a message, with splices to the earlier messages of its stream.
   *
   * @param stream names messages that go to the same receivers, such as a conversation or a
   *     destination. It is no part of the signature, and affects only the cost of verifying.
   * @throws IllegalArgumentException if the stream's name is over 1,024 characters
   */
  CompletableFuture<byte[]> sign(Message message, String stream);

  /** Stops accepting messages, and returns when all that were accepted are signed or failed. */
  @Override
  void close();
}
