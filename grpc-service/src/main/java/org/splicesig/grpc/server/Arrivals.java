package org.splicesig.grpc.server;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The unary calls that a client has begun on a connection, and whose requests have yet to arrive.
 * Thread-safe.
 *
 * <p>When the server cannot read as fast as a client calls, the backlog forms in the client's
 * transport, where it takes no room here. Every request then trickles in at once, and each is
 * answered or refused seconds late. But headers are not flow-controlled, so the backlog shows as
 * calls with no request, and a new call can be refused before any of it is read.
 */
final class Arrivals {
  /** A few late calls are just large, or slow to be written. */
  static final int LATE_CALLS = 128;

  static final long LATE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /** For how long after a refusal a backlog is not left to build again before it is believed. */
  static final long AFTER_REFUSAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  private record Start(long nanos, long bytes) {}

  /** Oldest first. */
  private final Map<Object, Start> awaited = new LinkedHashMap<>();

  private long bytes;
  private @Nullable Long refusedAt;

  /** Begins to wait for a call's request, or returns false if too many others are late. */
  synchronized boolean expect(Object call, long now) {
    if (awaited.size() >= LATE_CALLS && isBacklog(now)) {
      refusedAt = now;
      return false;
    }
    awaited.put(call, new Start(now, bytes));
    return true;
  }

  private boolean isBacklog(long now) {
    if (refusedAt != null && now - refusedAt < AFTER_REFUSAL_NANOS) {
      return isOvertaken(oldest(0));
    }
    Start last = oldest(LATE_CALLS - 1);
    return now - last.nanos >= LATE_NANOS && isOvertaken(last);
  }

  private Start oldest(int skipping) {
    return awaited.values().stream().skip(skipping).findFirst().orElseThrow();
  }

  /** Time alone would take a pause of the server's, in the middle of a burst, for a backlog. */
  private boolean isOvertaken(Start start) {
    return bytes - start.bytes >= CallAdmission.WINDOW_BYTES;
  }

  /** Counts bytes of any of this client's requests on this connection. */
  synchronized void received(long more) {
    bytes += more;
  }

  synchronized void forget(Object call) {
    awaited.remove(call);
  }
}
