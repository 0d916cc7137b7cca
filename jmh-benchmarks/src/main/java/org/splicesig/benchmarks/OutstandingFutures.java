package org.splicesig.benchmarks;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A caller's outstanding futures. Results go to a sink in order, and a failed future throws. */
public final class OutstandingFutures<T> {
  /**
   * The messages of four default batches, so that neither the caller nor the queue runs out of
   * work.
   */
  static final int SATURATING = 4 * SigningLoad.BATCH;

  public interface Sink<T> {
    void accept(long number, T result);
  }

  private final @Nullable CompletableFuture<?>[] futures;
  private final long[] numbers;
  private final int mask;
  private final Sink<T> sink;
  private int head;
  private int tail;

  /** Holds up to {@code size} futures, rounded up to a power of two. */
  public OutstandingFutures(int size, Sink<T> sink) {
    mask = Integer.highestOneBit(2 * size - 1) - 1;
    futures = new CompletableFuture<?>[mask + 1];
    numbers = new long[mask + 1];
    this.sink = sink;
  }

  public void add(long number, CompletableFuture<? extends T> future) {
    poll();
    if (isEmpty() && future.isDone()) {
      sink.accept(number, future.join());
      return;
    }
    if (tail - head > mask) {
      await(mask / 4 + 1);
    }
    futures[tail & mask] = future;
    numbers[tail++ & mask] = number;
  }

  /** Consumes the oldest results, as far as they are ready. */
  void poll() {
    while (!isEmpty() && at(head).isDone()) {
      consume();
    }
  }

  public void finish() {
    if (!isEmpty()) {
      await(tail - head);
    }
  }

  boolean isEmpty() {
    return head == tail;
  }

  /** Consumes this many of the oldest results. Joins the newest first, to park only once. */
  private void await(int oldest) {
    at(head + oldest - 1).join();
    for (int i = 0; i < oldest; i++) {
      consume();
    }
  }

  private void consume() {
    sink.accept(numbers[head & mask], at(head).join());
    futures[head++ & mask] = null;
  }

  @SuppressWarnings("unchecked") // Only add() stores one.
  private CompletableFuture<T> at(int position) {
    return (CompletableFuture<T>) Objects.requireNonNull(futures[position & mask]);
  }
}
