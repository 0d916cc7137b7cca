package org.splicesig.grpc.server;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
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
  private final List<String> ids;

  private volatile boolean done;

  Answer(Budget.Cost cost, Encoder<V, T> encoder) {
    this.cost = cost;
    this.encoder = encoder;
    futures = new ArrayList<>((int) cost.items());
    ids = new ArrayList<>((int) cost.items());
  }

  void add(String id, CompletableFuture<V> future) {
    ids.add(id);
    futures.add(future);
  }

  /** Says that every item has been added. */
  void whenDone(Runnable action) {
    await(futures.size(), action);
  }

  /** Items mostly finish in order, so one callback on the last usually does for them all. */
  @SuppressWarnings("FutureReturnValueIgnored") // Only the completion matters here.
  private void await(int from, Runnable action) {
    int left = from;
    while (left > 0 && futures.get(left - 1).isDone()) {
      left--;
    }
    if (left == 0) {
      done = true;
      action.run();
    } else {
      int last = left - 1;
      futures.get(last).whenComplete((value, failure) -> await(last, action));
    }
  }

  boolean isDone() {
    return done;
  }

  /** Encodes the results, once all are done. */
  List<T> results() {
    List<T> results = new ArrayList<>(futures.size());
    for (int i = 0; i < futures.size(); i++) {
      CompletableFuture<V> future = futures.get(i);
      String id = ids.get(i);
      results.add(
          future.isCompletedExceptionally()
              ? future.handle((value, failure) -> encoder.encode(id, null, failure)).join()
              : encoder.encode(id, future.join(), null));
    }
    return results;
  }

  void cancel() {
    futures.forEach(future -> future.cancel(false));
  }
}
