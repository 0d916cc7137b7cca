package org.splicesig.grpc.client;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Delivery;
import org.splicesig.internal.Limit;
import org.splicesig.internal.QueueRunner;

/** The items accepted and not yet answered. Each gets one outcome. Callers hold the lock. */
final class PendingItems {
  private final QueueRunner runner;
  private final Limit capacity;
  private final Consumer<PendingItem<?>> onPosted;

  /** The last of the items with no outcome, which are linked because a set would cost far more. */
  private @Nullable PendingItem<?> newest;

  // These also count outcomes that wait for the executor.
  private long items;
  private long bytes;

  PendingItems(QueueRunner runner, Limit capacity, Consumer<PendingItem<?>> onPosted) {
    this.runner = runner;
    this.capacity = capacity;
    this.onPosted = onPosted;
  }

  /** Waits for room. Returns null if there is room, or else the reason for refusing the item. */
  @Nullable RpcFailure awaitRoom() {
    while (!runner.isClosing()) {
      if (!capacity.reachedBy(items, bytes)) {
        return null;
      }
      if (!runner.awaitRoom()) {
        return RpcFailure.FULL;
      }
    }
    return RpcFailure.CLOSED;
  }

  void add(PendingItem<?> item) {
    item.older = newest == null ? item : newest;
    item.older.newer = item;
    item.newer = item;
    newest = item;
    items += item.messages;
    bytes += item.bytes;
  }

  /** Returns false if the item has been removed before. */
  private boolean remove(PendingItem<?> item) {
    PendingItem<?> older = item.older;
    PendingItem<?> newer = item.newer;
    if (older == null || newer == null) {
      return false;
    }
    older.newer = newer == item ? older : newer;
    newer.older = older == item ? newer : older;
    if (item == newest) {
      newest = older == item ? null : older;
    }
    item.older = null;
    item.newer = null;
    return true;
  }

  boolean isEmpty() {
    return items == 0;
  }

  /** Delivers outcomes to their futures, skipping any item that already has an outcome. */
  void post(List<ItemOutcome<?>> outcomes) {
    List<ItemOutcome<?>> first = new ArrayList<>(outcomes.size());
    for (ItemOutcome<?> outcome : outcomes) {
      if (remove(outcome.item())) {
        first.add(outcome);
      }
    }
    if (!first.isEmpty()) {
      runner.post(delivery(first));
      first.forEach(outcome -> onPosted.accept(outcome.item()));
    }
  }

  void failAll(RpcFailure fault) {
    List<ItemOutcome<?>> outcomes = new ArrayList<>();
    for (PendingItem<?> item = newest;
        item != null;
        item = item.older == item ? null : item.older) {
      outcomes.add(item.failed(fault));
    }
    post(outcomes);
  }

  private Delivery delivery(List<ItemOutcome<?>> outcomes) {
    return new Delivery() {
      @Override
      public void release() {
        for (ItemOutcome<?> outcome : outcomes) {
          items -= outcome.item().messages;
          bytes -= outcome.item().bytes;
        }
        if (runner.isClosing()) {
          runner.wake();
        }
      }

      @Override
      public void complete() {
        outcomes.forEach(ItemOutcome::complete);
      }
    };
  }
}
