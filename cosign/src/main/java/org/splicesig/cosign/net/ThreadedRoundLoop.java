package org.splicesig.cosign.net;

import java.lang.System.Logger.Level;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.splicesig.cosign.round.RoundLoop;
import org.splicesig.internal.Daemons;

/**
 * Runs all of a member's rounds on one thread, and their signature checks on a pool. Tasks
 * submitted after closing are dropped. Thread-safe.
 */
public final class ThreadedRoundLoop implements RoundLoop, Executor, AutoCloseable {
  public static final System.Logger LOG = System.getLogger("org.splicesig.witness");

  private final ScheduledThreadPoolExecutor thread =
      new ScheduledThreadPoolExecutor(
          1, Daemons.named("splicesig-rounds"), new ThreadPoolExecutor.DiscardPolicy());
  private final ThreadPoolExecutor checkers;

  public ThreadedRoundLoop() {
    thread.setRemoveOnCancelPolicy(true);
    int cores = Runtime.getRuntime().availableProcessors();
    checkers =
        new ThreadPoolExecutor(
            cores,
            cores,
            0,
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            Daemons.named("splicesig-pairings"),
            new ThreadPoolExecutor.DiscardPolicy());
  }

  @Override
  public long nanoTime() {
    return System.nanoTime();
  }

  @Override
  public void execute(Runnable task) {
    after(0, task);
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The task logs its own failure.
  public void after(long nanos, Runnable task) {
    thread.schedule(() -> logged(task), nanos, TimeUnit.NANOSECONDS);
  }

  /** As {@link #after}, but cancels the task as soon as the future completes. */
  @SuppressWarnings("FutureReturnValueIgnored") // The callback only cancels.
  void unless(CompletableFuture<?> future, long nanos, Runnable task) {
    Future<?> timer = thread.schedule(() -> logged(task), nanos, TimeUnit.NANOSECONDS);
    future.whenComplete((value, failure) -> timer.cancel(false));
  }

  /** Returns a view whose timers are cancelled, freeing their memory, once {@code over} is done. */
  public RoundLoop until(CompletableFuture<?> over) {
    return new RoundLoop() {
      @Override
      public long nanoTime() {
        return ThreadedRoundLoop.this.nanoTime();
      }

      @Override
      public void after(long nanos, Runnable task) {
        unless(over, nanos, task);
      }

      @Override
      public void check(BooleanSupplier check, Consumer<Boolean> verdict) {
        ThreadedRoundLoop.this.check(() -> !over.isDone() && check.getAsBoolean(), verdict);
      }
    };
  }

  @Override
  public void check(BooleanSupplier check, Consumer<Boolean> verdict) {
    checkers.execute(
        () -> {
          boolean[] valid = {false};
          logged(() -> valid[0] = check.getAsBoolean());
          execute(() -> verdict.accept(valid[0]));
        });
  }

  private static void logged(Runnable task) {
    try {
      task.run();
    } catch (RuntimeException | Error e) {
      LOG.log(Level.ERROR, "a step of a round failed", e);
    }
  }

  @Override
  public void close() {
    thread.shutdownNow();
    checkers.shutdownNow();
  }
}
