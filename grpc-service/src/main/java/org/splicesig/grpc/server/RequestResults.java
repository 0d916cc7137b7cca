package org.splicesig.grpc.server;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;

/**
 * The results of one request's items, as they come in from a queue.
 *
 * @param <R> the response
 */
abstract class RequestResults<R> {
  final MemoryBudget.Cost cost;

  /** One for each piece of work, which may be many items. */
  private final List<CompletableFuture<?>> futures = new ArrayList<>(2);

  private volatile boolean done;

  RequestResults(MemoryBudget.Cost cost) {
    this.cost = cost;
  }

  /** Returns the response, once all are done. */
  abstract R response();

  /** Fails the unfinished items that need a right which the client no longer has. */
  void dropForbidden(Caller caller) {}

  final void expect(CompletableFuture<?> future) {
    futures.add(future);
  }

  /**
   * Says that all are expected, and runs the action when they are done, unless they are already.
   */
  final void whenDone(Runnable action) {
    await(futures.size(), action, false);
  }

  /** They mostly finish in order, so one callback on the last is usually enough. */
  @SuppressWarnings("FutureReturnValueIgnored") // Only the completion matters here.
  private void await(int from, Runnable action, boolean waited) {
    int left = from;
    while (left > 0 && futures.get(left - 1).isDone()) {
      left--;
    }
    if (left > 0) {
      int last = left - 1;
      futures.get(last).whenComplete((value, failure) -> await(last, action, true));
      return;
    }
    done = true;
    if (waited) {
      action.run();
    }
  }

  final boolean isDone() {
    return done;
  }

  /**
   * Returns the error that every item has, if that is for want of room. Call it once all are done.
   */
  final @Nullable ItemError overload() {
    ItemError error = null;
    for (CompletableFuture<?> future : futures) {
      Throwable failure = ResultEncoder.failure(future);
      error = failure == null ? null : ResultEncoder.error(failure);
      if (error == null || error.getCode() != ErrorCode.ERROR_CODE_OVERLOADED) {
        return null;
      }
    }
    return error;
  }

  final void cancel() {
    futures.forEach(future -> future.cancel(false));
  }
}
