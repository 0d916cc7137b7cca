package org.splicesig.chat;

import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;

/** Helpers for using {@link CompletableFuture} with checked exceptions and with lists. */
final class Tasks {
  private Tasks() {}

  static <T> CompletableFuture<T> run(Executor executor, Callable<T> task) {
    return CompletableFuture.supplyAsync(() -> unchecked(task), executor);
  }

  /** Runs a task inside a callback, where a checked exception must fail the future. */
  static <T> T unchecked(Callable<T> task) {
    try {
      return task.call();
    } catch (Exception e) {
      throw new CompletionException(e);
    }
  }

  static CompletableFuture<Void> all(List<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }
}
