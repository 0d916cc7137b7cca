package org.splicesig.grpc.server;

import com.google.protobuf.ByteString;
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
final class RequestResults<V, T> {
  /** Converts an item's value or failure to its result. */
  interface Encoder<V, T> {
    T encode(String id, @Nullable V value, @Nullable Throwable failure);
  }

  /** The items from {@code first} until the next run are signed with this key and context. */
  private record Run(int first, String key, ByteString context) {}

  final MemoryBudget.Cost cost;
  private final Encoder<V, T> encoder;
  private final List<CompletableFuture<V>> futures;
  private final List<String> ids;
  private final List<Run> runs = new ArrayList<>(1);

  private volatile boolean done;

  RequestResults(MemoryBudget.Cost cost, Encoder<V, T> encoder) {
    this.cost = cost;
    this.encoder = encoder;
    futures = new ArrayList<>((int) cost.items());
    ids = new ArrayList<>((int) cost.items());
  }

  void add(String id, CompletableFuture<V> future) {
    ids.add(id);
    futures.add(future);
  }

  /** Notes the rights that the next item needs. */
  void needs(String key, ByteString context) {
    Run last = runs.isEmpty() ? null : runs.get(runs.size() - 1);
    if (last == null || !last.key.equals(key) || !last.context.equals(context)) {
      runs.add(new Run(futures.size(), key, context));
    }
  }

  /** Fails the unsigned items that need a right which the client no longer has. */
  void dropForbidden(Caller caller) {
    for (int i = 0; i < runs.size(); i++) {
      Run run = runs.get(i);
      boolean keyAllowed = caller.mayUseKey(run.key);
      if (!keyAllowed || !caller.mayUseContext(run.context)) {
        ItemException denied =
            keyAllowed ? ItemException.contextDenied() : ItemException.keyDenied();
        int end = i + 1 < runs.size() ? runs.get(i + 1).first : futures.size();
        futures.subList(run.first, end).forEach(future -> future.completeExceptionally(denied));
      }
    }
  }

  /** Says that every item has been added. */
  void whenDone(Runnable action) {
    await(futures.size(), action);
  }

  /** Items mostly finish in order, so one callback on the last is usually enough. */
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
