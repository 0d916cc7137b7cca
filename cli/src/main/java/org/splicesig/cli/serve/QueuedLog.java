package org.splicesig.cli.serve;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.PrintStream;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.TimeUnit;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import org.splicesig.internal.Daemons;

/**
 * Writes the log on a background thread, so that a slow or unread stream delays no call. When the
 * queue is full, lines are dropped, and a later line says how many. Thread-safe.
 */
final class QueuedLog extends Handler {
  static final int MAX_LINES = 1024;

  /** The longest flush, so that an unread stream cannot prevent the exit. */
  private static final long FLUSH_NANOS = TimeUnit.SECONDS.toNanos(2);

  /** A line is removed only after it is written, so an empty queue means a complete flush. */
  @GuardedBy("this")
  private final Queue<String> lines = new ArrayDeque<>();

  @GuardedBy("this")
  private long dropped;

  private QueuedLog() {}

  static QueuedLog writingTo(PrintStream out) {
    QueuedLog log = new QueuedLog();
    log.setFormatter(new OneLineFormatter());
    Daemons.named("splicesig-log").newThread(() -> log.copyTo(out)).start();
    return log;
  }

  @Override
  public void publish(LogRecord entry) {
    if (isLoggable(entry)) {
      add(getFormatter().format(entry));
    }
  }

  private synchronized void add(String line) {
    if (lines.size() >= MAX_LINES) {
      dropped++;
    } else {
      lines.add(line);
      notifyAll();
    }
  }

  private void copyTo(PrintStream out) {
    try {
      while (true) {
        out.print(awaitLine());
        out.flush();
        written();
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized String awaitLine() throws InterruptedException {
    while (lines.isEmpty()) {
      wait();
    }
    return lines.element();
  }

  private synchronized void written() {
    lines.remove();
    if (dropped > 0) {
      String text = "dropped " + dropped + " lines of this log, which was not being read";
      lines.add(getFormatter().format(new LogRecord(Level.WARNING, text)));
      dropped = 0;
    }
    notifyAll();
  }

  /** Waits until all is written, or for two seconds. */
  @Override
  public synchronized void flush() {
    long deadline = System.nanoTime() + FLUSH_NANOS;
    try {
      for (long left; !lines.isEmpty() && (left = deadline - System.nanoTime()) > 0; ) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  @Override
  public void close() {
    flush();
  }
}
