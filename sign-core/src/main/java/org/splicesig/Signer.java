package org.splicesig;

import java.util.concurrent.CompletableFuture;
import org.splicesig.internal.bundle.BundlePacker;

/**
 * Signs messages. Thread-safe.
 *
 * <p>Each future completes exactly once, with a signature or bundle that verifies alone or with a
 * {@link SignException}. Cancelling a future affects no other.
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

  /**
   * Signs a list that belongs to no stream, and gives one {@link Bundle} for all of it. If any
   * message fails, the whole list does.
   *
   * <p>The default signs each message and {@linkplain Bundle#pack packs} the signatures, which
   * saves less space than a {@link SignQueue} does, and no time.
   *
   * @throws IllegalArgumentException if the list is empty, or its bundle would pass a limit. If
   *     that shows only once it is signed, the future fails with this exception.
   */
  default CompletableFuture<byte[]> signBundle(MessageList messages) {
    return BundlePacker.signEach(messages, this::sign);
  }

  /**
   * Signs a list as {@link #signBundle(MessageList)} does, with splices to the earlier messages of
   * its stream.
   *
   * @throws IllegalArgumentException also if the stream's name is over 1,024 characters
   */
  default CompletableFuture<byte[]> signBundle(MessageList messages, String stream) {
    return BundlePacker.signEach(messages, message -> sign(message, stream));
  }

  /** Stops accepting messages, and returns when all that were accepted are signed or failed. */
  @Override
  void close();
}
