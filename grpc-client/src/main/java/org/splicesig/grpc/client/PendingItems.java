package org.splicesig.grpc.client;

import java.util.ArrayList;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Set;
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
  private final Set<PendingItem<?>> open = Collections.newSetFromMap(new IdentityHashMap<>());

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
    open.add(item);
    items++;
    bytes += item.bytes;
  }

  boolean isEmpty() {
    return items == 0;
  }

  /** Delivers outcomes to their futures, skipping any item that already has an outcome. */
  void post(List<ItemOutcome<?>> outcomes) {
    List<ItemOutcome<?>> first = new ArrayList<>(outcomes.size());
    for (ItemOutcome<?> outcome : outcomes) {
      if (open.remove(outcome.item())) {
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
    open.forEach(item -> outcomes.add(item.failed(fault)));
    post(outcomes);
  }

  private Delivery delivery(List<ItemOutcome<?>> outcomes) {
    return new Delivery() {
      @Override
      public void release() {
        items -= outcomes.size();
        for (ItemOutcome<?> outcome : outcomes) {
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
