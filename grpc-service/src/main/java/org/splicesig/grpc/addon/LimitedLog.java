package org.splicesig.grpc.addon;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.lang.System.Logger.Level;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.splicesig.TimeSource;

/**
 * Logs one kind of event that a peer can cause, in at most one line every ten seconds. Each line
 * counts the events that were left out before it. Thread-safe.
 */
public final class LimitedLog {
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final System.Logger log;
  private final TimeSource time;

  @GuardedBy("this")
  private long loggedAt;

  @GuardedBy("this")
  private long skipped;

  /** Writes to the service's log. */
  public LimitedLog(TimeSource time) {
    this(System.getLogger("org.splicesig.service"), time);
  }

  public LimitedLog(System.Logger log, TimeSource time) {
    this.log = log;
    this.time = time;
    loggedAt = time.nanoTime() - QUIET_NANOS;
  }

  public void warn(Supplier<String> line) {
    log(Level.WARNING, line);
  }

  /** Asks for the line only if it will be logged. */
  public void log(Level level, Supplier<String> line) {
    long now = time.nanoTime();
    long before;
    synchronized (this) {
      if (now - loggedAt < QUIET_NANOS) {
        skipped++;
        return;
      }
      loggedAt = now;
      before = skipped;
      skipped = 0;
    }
    log.log(
        level, line.get() + (before == 0 ? "" : " (and " + before + " since the last such line)"));
  }
}
