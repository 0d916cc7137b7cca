package org.splicesig.grpc.client;

import org.jspecify.annotations.Nullable;

/** An item's result or failure, on its way to the future. */
record ItemOutcome<V>(PendingItem<V> item, @Nullable V value, @Nullable Exception failure) {
  void complete() {
    if (failure != null) {
      item.completeExceptionally(failure);
    } else {
      item.complete(value);
    }
  }
}
