package org.splicesig.cli.io;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Delays the process's exit, as on SIGTERM, until running steps have removed their temporary files.
 * Once the exit has begun, starting another step blocks forever. Thread-safe.
 */
public final class ExitDelay {
  /** Work that removes its own temporary files. */
  public interface Step<E extends Exception> {
    void run() throws E;
  }

  /** The longest delay, so that a step stuck on its disk cannot prevent the exit. */
  private static final int MAX_SECONDS = 5;

  /** Each step holds the read lock. The exit takes the write lock and never releases it. */
  private static final ReadWriteLock LOCK = new ReentrantReadWriteLock(true);

  static {
    Thread hook = new Thread(ExitDelay::awaitSteps, "splicesig-exit");
    try {
      Runtime.getRuntime().addShutdownHook(hook);
    } catch (IllegalStateException exiting) {
      hook.start();
    }
  }

  private ExitDelay() {}

  public static <E extends Exception> void during(Step<E> step) throws E {
    LOCK.readLock().lock();
    try {
      step.run();
    } finally {
      LOCK.readLock().unlock();
    }
  }

  private static void awaitSteps() {
    try {
      LOCK.writeLock().tryLock(MAX_SECONDS, SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }
}
