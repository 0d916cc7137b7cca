package org.splicesig.internal;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;
import org.splicesig.WhenFull;

/**
 * Runs a queue's state machine, on worker threads or on the caller's thread. It owns the queue's
 * one lock, and does all waiting and closing.
 *
 * <p>A queue goes through three states, in order. While <i>open</i>, it accepts requests. While
 * <i>closing</i>, it refuses new ones and finishes the rest without optional delays. Once
 * <i>stopped</i>, it has failed every request that was left.
 */
public final class QueueRunner {
  /** What {@link Machine#nanosUntilDue} returns when only an outside event can bring work. */
  public static final long NEVER = Long.MAX_VALUE;

  /** A queue's logic, which has no threads. Every method but {@link #step} runs under the lock. */
  public interface Machine {
    /** Does a bounded piece of work, and returns whether there was any. */
    boolean step();

    /** Returns the time until {@link #step} has work, or zero or less if it has work now. */
    long nanosUntilDue();

    /** Returns whether every accepted request has been released. */
    boolean isEmpty();

    /** Fails every request not yet posted. The cause is null unless the queue itself has failed. */
    void abandon(@Nullable Throwable cause);
  }

  private final ReentrantLock lock = new ReentrantLock();
  private final Condition workDue = lock.newCondition();
  private final Condition progress = lock.newCondition();
  private final String name;
  private final Machine machine;
  private final int threads;
  private final boolean blocks;
  private final DeliveryDispatcher deliveries;
  private final PluginCalls calls;
  private volatile boolean closing;

  @GuardedBy("lock")
  private boolean stopped;

  public QueueRunner(String name, RunnerSettings settings, Machine machine) {
    this.name = name;
    this.machine = machine;
    threads = settings.threads;
    blocks = settings.whenFull == WhenFull.BLOCK && threads > 0;
    deliveries = new DeliveryDispatcher(lock, settings.executor, progress::signalAll);
    calls = new PluginCalls(name + "-call", threads == 0);
  }

  /** Starts the threads, once the machine is fully built. */
  public void start() {
    for (int i = 0; i < threads; i++) {
      Daemons.named(name).newThread(this::work).start();
    }
  }

  public ReentrantLock lock() {
    return lock;
  }

  public PluginCalls calls() {
    return calls;
  }

  /** Needs no lock. */
  public boolean isClosing() {
    return closing;
  }

  /** Lock held. Queues a delivery, to be sent at the end of this step or after a {@link #wake}. */
  public void post(Delivery delivery) {
    deliveries.post(delivery);
  }

  /**
   * Lock held. Arranges to complete a future after the callbacks of all deliveries posted so far,
   * or returns false if there are none left to wait for.
   */
  public boolean fence(CompletableFuture<Void> future) {
    return deliveries.fence(future);
  }

  /** Lock held. Wakes a worker, because work may now be due sooner. */
  public void wake() {
    workDue.signal();
    if (closing) {
      progress.signalAll(); // A stepped queue's work is done by the thread that closes it.
    }
  }

  /** Lock held. Wakes blocked submitters when room was freed other than by a delivery. */
  public void roomFreed() {
    progress.signalAll();
  }

  /** Lock held. Waits for room to be freed, or returns false if this caller must be refused. */
  @SuppressWarnings("WaitNotInLoop") // The caller loops.
  public boolean awaitRoom() {
    if (!blocks || DeliveryDispatcher.inCallback()) {
      return false;
    }
    try {
      progress.await();
      return true;
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      return false;
    }
  }

  public boolean process() {
    if (threads > 0) {
      throw new IllegalStateException("only a queue built with stepped() can be stepped");
    }
    return step();
  }

  public Optional<Duration> nextStepIn() {
    lock.lock();
    try {
      long nanos = nanosUntilDue();
      return nanos == NEVER ? Optional.empty() : Optional.of(Duration.ofNanos(Math.max(0, nanos)));
    } finally {
      lock.unlock();
    }
  }

  private long nanosUntilDue() {
    return deliveries.hasUnsent() ? 0 : machine.nanosUntilDue();
  }

  private boolean step() {
    try {
      boolean worked = machine.step();
      return deliveries.send() || worked;
    } catch (Throwable e) {
      // After a bug or lack of memory the state cannot be trusted, so fail every request.
      stop(e);
      throw e;
    }
  }

  private void work() {
    try {
      while (awaitWork()) {
        step();
      }
    } catch (Throwable e) {
      stop(e);
      System.getLogger("org.splicesig").log(Level.ERROR, name + " failed and is closed", e);
      if (e instanceof OutOfMemoryError fatal) {
        throw fatal; // The process's own handler decides whether it can go on.
      }
    }
  }

  private boolean awaitWork() {
    lock.lock();
    try {
      for (long nanos; !stopped && (nanos = nanosUntilDue()) > 0; ) {
        try {
          if (nanos == NEVER) {
            workDue.await();
          } else {
            workDue.awaitNanos(nanos);
          }
        } catch (InterruptedException e) {
          // A callback left the interrupt flag set. Ignore it: only closing ends this thread.
        }
      }
      return !stopped;
    } finally {
      lock.unlock();
    }
  }

  public void close(long timeoutNanos) {
    long deadline = System.nanoTime() + timeoutNanos;
    if (timeoutNanos == 0) {
      abandon(null); // Fail everything first, or workers would start on the remaining requests.
    }
    lock.lock();
    try {
      closing = true;
      workDue.signalAll();
      progress.signalAll();
    } finally {
      lock.unlock();
    }
    // A callback cannot wait for the delivery that it is part of.
    if (!DeliveryDispatcher.inCallback()) {
      finish(deadline);
    } else if (threads > 0) {
      Daemons.named(name + "-close").newThread(() -> finish(deadline)).start();
    } else {
      while (System.nanoTime() - deadline < 0 && step()) {}
      abandon(null);
      deliveries.send();
    }
  }

  private void finish(long deadline) {
    try {
      while (awaitCloseStep(deadline)) {
        step();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
    stop(null);
  }

  /** Returns true if the closing thread must take a step, and false when done or out of time. */
  private boolean awaitCloseStep(long deadline) throws InterruptedException {
    lock.lock();
    try {
      while (true) {
        long left = deadline - System.nanoTime();
        if (left <= 0 || (machine.isEmpty() && deliveries.isFinished())) {
          return false;
        }
        long due = threads == 0 ? nanosUntilDue() : NEVER;
        if (due <= 0) {
          return true;
        }
        progress.awaitNanos(Math.min(left, due));
      }
    } finally {
      lock.unlock();
    }
  }

  private void stop(@Nullable Throwable cause) {
    abandon(cause);
    deliveries.finishHere();
  }

  private void abandon(@Nullable Throwable cause) {
    lock.lock();
    try {
      closing = true;
      stopped = true;
      workDue.signalAll();
      progress.signalAll();
      machine.abandon(cause);
    } finally {
      lock.unlock();
    }
    calls.shutDown();
  }
}
