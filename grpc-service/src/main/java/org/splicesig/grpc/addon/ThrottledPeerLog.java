package org.splicesig.grpc.addon;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.concurrent.TimeUnit;

/** Logs at most one line in ten seconds, so that a peer cannot flood the log. Thread-safe. */
public final class ThrottledPeerLog {
  private static final long QUIET_NANOS = TimeUnit.SECONDS.toNanos(10);

  private final System.Logger log;

  @GuardedBy("this")
  private long loggedAt = System.nanoTime() - QUIET_NANOS;

  public ThrottledPeerLog(System.Logger log) {
    this.log = log;
  }

  public synchronized void log(System.Logger.Level level, String message) {
    if (System.nanoTime() - loggedAt >= QUIET_NANOS) {
      loggedAt = System.nanoTime();
      log.log(level, message);
    }
  }
}
