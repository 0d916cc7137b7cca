package org.splicesig.grpc.client;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A request, which is also the caller's future.
 *
 * @param <V> its result
 */
abstract class PendingItem<V> extends CompletableFuture<V> {
  /** The estimated size of an item, its message, and its entries in the client's collections. */
  private static final int OWN_BYTES = 384;

  /** What it counts as against the capacity. */
  final int messages;

  /** Picks the route, from 0 to 255. Items with the same value should reach the same replica. */
  final int routeByte;

  /** The item's estimated memory, which is also an upper bound on its size in a frame. */
  final long bytes;

  // Its neighbours among the PendingItems, under the lock. A link to itself marks an end.
  // Both are null unless it is pending.
  @Nullable PendingItem<?> older;
  @Nullable PendingItem<?> newer;

  // The remaining fields are used only by the client's thread.

  /** Whether its result is wanted now, so that its deadline runs even on a healthy stream. */
  boolean urgent;

  boolean decided;
  long deadline;
  long sequence;
  int attempts;

  /** The most messages that pieces of it have had answered, in any attempt. */
  int mostAnswered;

  @Nullable RpcFailure lastFault;

  PendingItem(int messages, int routeByte, long otherBytes) {
    this.messages = messages;
    this.routeByte = routeByte;
    bytes = OWN_BYTES + otherBytes;
  }

  /** Returns what it will count as against a server's limit on a frame. */
  int messagesToSend() {
    return 1;
  }

  /** Marks the item decided. Subclasses drop request data here, as callers may keep the future. */
  void markDecided() {
    decided = true;
  }

  abstract Exception failure(RpcFailure fault);

  final ItemOutcome<V> failed(RpcFailure fault) {
    return new ItemOutcome<>(this, null, failure(fault));
  }
}
