package org.splicesig.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.locks.Lock;

/**
 * Passes deliveries, which are posted under a queue's lock, to the caller's executor. It tracks
 * each until its futures are complete, so that closing can finish one that the executor has dropped
 * or stalled.
 */
final class DeliveryDispatcher {
  /** Shared by all queues, since a callback of one often submits to another. */
  private static final ThreadLocal<Boolean> IN_CALLBACK = ThreadLocal.withInitial(() -> false);

  private final Lock lock;
  private final Executor executor;
  private final Runnable onProgress;
  private final Queue<Task> unsent = new ArrayDeque<>();
  private final Set<Task> unfinished = new LinkedHashSet<>();
  private final Queue<Fence> fences = new ArrayDeque<>();
  private long posted;

  /** The number of tasks that are completing fences' futures. Closing waits for these too. */
  private int passing;

  /** A future to complete once every task numbered below {@code before} has finished. */
  private record Fence(long before, CompletableFuture<Void> future) {}

  /** {@code onProgress} runs under the lock whenever a delivery is released or finished. */
  DeliveryDispatcher(Lock lock, Executor executor, Runnable onProgress) {
    this.lock = lock;
    this.executor = executor;
    this.onProgress = onProgress;
  }

  static boolean inCallback() {
    return IN_CALLBACK.get();
  }

  /** Lock held. */
  void post(Delivery delivery) {
    Task task = new Task(delivery);
    unsent.add(task);
    unfinished.add(task);
  }

  /** Lock held. */
  boolean fence(CompletableFuture<Void> future) {
    return !unfinished.isEmpty() && fences.add(new Fence(posted, future));
  }

  /** Lock held. */
  boolean hasUnsent() {
    return !unsent.isEmpty();
  }

  /** Lock held. */
  boolean isFinished() {
    return unfinished.isEmpty() && passing == 0;
  }

  /** Hands what has been posted to the executor, and returns whether there was any. */
  boolean send() {
    for (boolean sent = false; ; sent = true) {
      Task task;
      lock.lock();
      try {
        task = unsent.poll();
      } finally {
        lock.unlock();
      }
      if (task == null) {
        return sent;
      }
      try {
        executor.execute(task);
      } catch (Throwable refused) {
        task.run();
      }
    }
  }

  /** Runs every unfinished delivery on this thread, even one that the executor has started. */
  void finishHere() {
    List<Task> tasks;
    lock.lock();
    try {
      unsent.clear();
      tasks = List.copyOf(unfinished);
    } finally {
      lock.unlock();
    }
    tasks.forEach(Task::run);
  }

  private final class Task implements Runnable {
    private final Delivery delivery;
    private final long number = posted++;

    @GuardedBy("lock")
    private boolean released;

    Task(Delivery delivery) {
      this.delivery = delivery;
    }

    @Override
    public void run() {
      lock.lock();
      try {
        if (!released) {
          released = true;
          delivery.release();
          onProgress.run();
        }
      } finally {
        lock.unlock();
      }
      Boolean nested = IN_CALLBACK.get();
      IN_CALLBACK.set(true);
      try {
        delivery.complete();
        pass(finish());
      } finally {
        IN_CALLBACK.set(nested);
      }
    }

    /** Returns the fences that were waiting only for this task. */
    private List<CompletableFuture<Void>> finish() {
      List<CompletableFuture<Void>> passed = new ArrayList<>();
      lock.lock();
      try {
        unfinished.remove(this);
        while (!fences.isEmpty()
            && (unfinished.isEmpty()
                || unfinished.iterator().next().number >= fences.element().before)) {
          passed.add(fences.remove().future);
        }
        passing += passed.isEmpty() ? 0 : 1;
        onProgress.run();
      } finally {
        lock.unlock();
      }
      return passed;
    }

    private void pass(List<CompletableFuture<Void>> passed) {
      if (passed.isEmpty()) {
        return;
      }
      passed.forEach(future -> future.complete(null));
      lock.lock();
      try {
        passing--;
        onProgress.run();
      } finally {
        lock.unlock();
      }
    }
  }
}
