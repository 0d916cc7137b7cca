package org.splicesig.grpc.client;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;

/**
 * A request, which is also the caller's future.
 *
 * @param <V> its result
 */
abstract class Item<V> extends CompletableFuture<V> {
  /** An item, its message, and its places in the client's sets and queues. */
  private static final int OWN_BYTES = 384;

  final Message message;

  /** From 0 to 255. Items that share it should meet on one replica. */
  final int routeByte;

  /** An estimate of the memory that it holds, which is also more than it takes in a frame. */
  final int bytes;

  // The rest belongs to the client's thread.

  /** Whether its result is wanted now, so that its deadline runs even on a healthy stream. */
  boolean urgent;

  boolean decided;
  long deadline;
  long turn;
  int attempts;
  @Nullable Fault lastFault;

  Item(Message message, int routeByte, int otherBytes) {
    this.message = message;
    this.routeByte = routeByte;
    bytes = OWN_BYTES + message.context().length + otherBytes;
  }

  /** Lets go of what was kept for sending, since a caller may keep the future for long. */
  void markDecided() {
    decided = true;
  }

  abstract Exception failure(Fault fault);

  final Outcome<V> failed(Fault fault) {
    return new Outcome<>(this, null, failure(fault));
  }
}
