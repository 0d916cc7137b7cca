package org.splicesig.internal.sign;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.internal.Limit;

/** A queued message, which is its own future so as to cost one allocation. */
final class SignRequest extends CompletableFuture<byte[]> {
  /** This object and its message, with a salt, two tree nodes and its slots in a batch. */
  private static final int BASE_BYTES = 200;

  final Message message;
  final @Nullable String stream;
  final int bytes;

  SignRequest(Message message, @Nullable String stream) {
    this.message = message;
    this.stream = stream;
    bytes = BASE_BYTES + message.context().length + (stream == null ? 0 : Limit.bytesOf(stream));
  }
}
