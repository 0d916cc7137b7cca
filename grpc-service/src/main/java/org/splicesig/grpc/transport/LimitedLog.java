package org.splicesig.grpc.transport;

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
  private static final System.Logger LOG = System.getLogger("org.splicesig.service");
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final TimeSource time;

  @GuardedBy("this")
  private long loggedAt;

  @GuardedBy("this")
  private long skipped;

  public LimitedLog(TimeSource time) {
    this.time = time;
    loggedAt = time.nanoTime() - QUIET_NANOS;
  }

  /** Asks for the line only if it will be logged. */
  public void warn(Supplier<String> line) {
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
    LOG.log(
        Level.WARNING,
        line.get() + (before == 0 ? "" : " (and " + before + " since the last such line)"));
  }
}
