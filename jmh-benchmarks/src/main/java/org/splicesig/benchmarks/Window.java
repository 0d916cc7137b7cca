package org.splicesig.benchmarks;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** A caller's outstanding futures. Every result is consumed, and a failed one ends the run. */
final class Window<T> {
  private final Deque<CompletableFuture<T>> futures = new ArrayDeque<>();
  private final int size;
  private final Consumer<T> sink;

  Window(int size, Consumer<T> sink) {
    this.size = size;
    this.sink = sink;
  }

  void add(CompletableFuture<T> future) {
    while (futures.size() == size || (!futures.isEmpty() && futures.element().isDone())) {
      sink.accept(futures.remove().join());
    }
    futures.add(future);
  }

  /** Consumes the rest, and returns the last result. */
  T finish() {
    futures.forEach(future -> sink.accept(future.join()));
    return futures.getLast().join();
  }
}
