package org.splicesig.internal;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedTransferQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Calls a sealer or a key resolver on a pool thread, because such code may block, throw or never
 * answer, and must not stall a queue's own thread. Thread-safe.
 */
public final class PluginCalls {
  private static final int MAX_THREADS = 256;

  /** Null for a stepped queue, which has no threads and calls in line. */
  private final @Nullable ThreadPoolExecutor pool;

  PluginCalls(String threadName, boolean inline) {
    if (inline) {
      pool = null;
      return;
    }
    HandOver tasks = new HandOver();
    pool =
        new ThreadPoolExecutor(
            0,
            MAX_THREADS,
            10,
            TimeUnit.SECONDS,
            tasks,
            Daemons.named(threadName),
            (task, full) -> tasks.put(task));
  }

  /**
   * Starts a call, whose result or failure goes to {@code done} at most once, on any thread.
   *
   * @return an action that abandons the call, and interrupts it if it is blocked. The action does
   *     not cancel the call's future, which other callers may share.
   */
  public <T> Runnable start(
      Supplier<CompletionStage<T>> call, BiConsumer<@Nullable T, @Nullable Throwable> done) {
    ThreadPoolExecutor threads = pool;
    if (threads == null) {
      call(call, done);
      return () -> {};
    }
    FutureTask<Boolean> task = new FutureTask<>(() -> call(call, done), true);
    threads.execute(task);
    return () -> {
      task.cancel(true);
      threads.remove(task);
    };
  }

  /** Makes a call on this thread. */
  @SuppressWarnings("FutureReturnValueIgnored") // The failure goes to done.
  public static <T> void call(
      Supplier<CompletionStage<T>> call, BiConsumer<@Nullable T, @Nullable Throwable> done) {
    CompletableFuture<T> once = new CompletableFuture<>();
    once.whenComplete(done);
    try {
      call.get()
          .whenComplete(
              (value, failure) -> {
                if (failure == null) {
                  once.complete(value);
                } else {
                  once.completeExceptionally(unwrap(failure));
                }
              });
    } catch (Throwable e) {
      once.completeExceptionally(e);
    }
  }

  static Throwable unwrap(Throwable failure) {
    Throwable cause = failure.getCause();
    boolean wrapper =
        failure instanceof CompletionException || failure instanceof ExecutionException;
    return wrapper && cause != null ? cause : failure;
  }

  void shutDown() {
    if (pool != null) {
      pool.shutdownNow();
    }
  }

  /** Accepts a task only if a thread is idle, so that the pool grows before any task waits. */
  private static final class HandOver extends LinkedTransferQueue<Runnable> {
    private static final long serialVersionUID = 1;

    @Override
    public boolean offer(Runnable task) {
      return tryTransfer(task);
    }
  }
}
