package org.splicesig.grpc.server;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * The results of one request's items, in their order, as they come in from a queue.
 *
 * @param <V> what a queue gives for an item
 * @param <T> an item's result on the wire
 */
final class Answer<V, T> {
  /** Puts an outcome on the wire. */
  interface Encoder<V, T> {
    T encode(String id, @Nullable V value, @Nullable Throwable failure);
  }

  final Budget.Cost cost;
  private final Encoder<V, T> encoder;
  private final List<CompletableFuture<V>> futures;
  private final List<T> results;

  /** One more than the unfinished items until {@link #whenDone}. Publishes the results. */
  private final AtomicInteger left = new AtomicInteger(1);

  private Runnable onDone = () -> {};

  Answer(Budget.Cost cost, Encoder<V, T> encoder) {
    this.cost = cost;
    this.encoder = encoder;
    futures = new ArrayList<>((int) cost.items());
    results = new ArrayList<>(Collections.nCopies((int) cost.items(), null));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback takes the failure.
  void add(String id, CompletableFuture<V> future) {
    int index = futures.size();
    futures.add(future);
    left.incrementAndGet();
    future.handle(
        (value, failure) -> {
          results.set(index, encoder.encode(id, value, failure));
          countDown();
          return null;
        });
  }

  /** Says that every item has been added. */
  void whenDone(Runnable action) {
    onDone = action;
    countDown();
  }

  private void countDown() {
    if (left.decrementAndGet() == 0) {
      onDone.run();
    }
  }

  boolean isDone() {
    return left.get() == 0;
  }

  List<T> results() {
    return results;
  }

  void cancel() {
    futures.forEach(future -> future.cancel(false));
  }
}
