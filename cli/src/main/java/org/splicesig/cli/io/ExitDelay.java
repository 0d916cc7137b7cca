package org.splicesig.cli.io;

import static java.util.concurrent.TimeUnit.SECONDS;

import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/**
 * Makes an exit, as on SIGTERM, wait for short steps that have temporary files. Once the exit has
 * begun, a thread that would start another step waits for the process to end. Thread-safe.
 */
public final class ExitDelay {
  /** Work that removes its own temporary files. */
  public interface Step<E extends Exception> {
    void run() throws E;
  }

  /** A step that is stuck on its disk must not make the process unstoppable. */
  private static final int MAX_SECONDS = 5;

  /** Steps share it, and the exit takes it for good. */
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
