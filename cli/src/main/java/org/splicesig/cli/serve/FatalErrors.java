package org.splicesig.cli.serve;

import java.lang.Thread.UncaughtExceptionHandler;
import java.lang.ref.SoftReference;
import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;
import java.util.logging.Handler;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import org.splicesig.cli.io.ExitStatus;
import org.splicesig.internal.Daemons;

/**
 * Ends a server that has run out of memory, whichever thread met the error.
 *
 * <p>Netty, gRPC, executors and futures all catch errors and go on, which leaves a server that
 * holds its port and answers nothing. So a logged {@code OutOfMemoryError}, and a heap that stays
 * full, are both treated as uncaught errors. The JVM's own {@code ExitOnOutOfMemoryError} would
 * miss direct memory, and exits with 3.
 */
final class FatalErrors extends Handler implements UncaughtExceptionHandler {
  private static final long POLL_MILLIS = 100;
  private static final long REPORT_MILLIS = 2000;
  private static final int BLOCK_BYTES = 64 << 10;
  private static final int MAX_SPARE_BYTES = 32 << 20;

  private final Runtime runtime = Runtime.getRuntime();
  private final UncaughtExceptionHandler reportAndExit;
  private volatile boolean failed;

  private FatalErrors(UncaughtExceptionHandler reportAndExit) {
    this.reportAndExit = reportAndExit;
  }

  /** Wraps the default uncaught-exception handler. Does nothing if there is none. */
  static void install() {
    UncaughtExceptionHandler reportAndExit = Thread.getDefaultUncaughtExceptionHandler();
    if (reportAndExit != null) {
      FatalErrors errors = new FatalErrors(reportAndExit);
      Thread.setDefaultUncaughtExceptionHandler(errors);
      Logger.getLogger("").addHandler(errors);
      // Started now, since no thread can be created once the heap is full.
      Daemons.named("splicesig-heap").newThread(errors::watchHeap).start();
      Daemons.named("splicesig-halt").newThread(errors::haltIfReportBlocks).start();
    }
  }

  @Override
  public void uncaughtException(Thread thread, Throwable failure) {
    failed = true;
    reportAndExit.uncaughtException(thread, failure);
  }

  @Override
  public void publish(LogRecord entry) {
    Throwable cause = entry.getThrown();
    for (int i = 0;
        cause != null && i < OneLineFormatter.MAX_CAUSES;
        i++, cause = cause.getCause()) {
      if (cause instanceof OutOfMemoryError) {
        uncaughtException(Thread.currentThread(), cause);
      }
    }
  }

  /**
   * Detects a full heap. The JVM clears all soft references before it throws for one, but also at
   * other times. So when the marker is cleared, this thread allocates, and dies if that fails.
   */
  private void watchHeap() {
    while (true) {
      SoftReference<Object> marker = new SoftReference<>(new Object());
      while (marker.get() != null) { // Each get() also marks the reference as recently used.
        pause(POLL_MILLIS);
      }
      byte[][] spare =
          new byte[(int) Math.min(runtime.maxMemory() / 16, MAX_SPARE_BYTES) / BLOCK_BYTES][];
      Arrays.setAll(spare, i -> new byte[BLOCK_BYTES]);
    }
  }

  /** Halts two seconds after a failure, in case its report is blocked on an unread pipe. */
  private void haltIfReportBlocks() {
    while (!failed) {
      pause(POLL_MILLIS);
    }
    pause(REPORT_MILLIS);
    runtime.halt(ExitStatus.ERROR);
  }

  private static void pause(long millis) {
    LockSupport.parkNanos(millis * 1_000_000);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
