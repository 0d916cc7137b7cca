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
 * Calls a sealer or a resolver: code that may block, throw or never answer, and must not take a
 * queue's thread with it. Thread-safe.
 */
public final class ForeignCalls {
  private static final int MAX_THREADS = 256;

  /** Null for a stepped queue, which has no threads and calls in line. */
  private final @Nullable ThreadPoolExecutor pool;

  ForeignCalls(String threadName, boolean inline) {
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
            task -> Runner.daemon(threadName, task),
            (task, full) -> tasks.put(task));
  }

  /**
   * Starts a call, whose result or failure goes to {@code done} at most once, on any thread.
   *
   * @return gives up on the call, interrupting it if it is blocked. Its future is left alone, since
   *     others may share it.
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

  /** Takes a task only for an idle thread, so that the pool grows before anything has to wait. */
  private static final class HandOver extends LinkedTransferQueue<Runnable> {
    private static final long serialVersionUID = 1;

    @Override
    public boolean offer(Runnable task) {
      return tryTransfer(task);
    }
  }
}
