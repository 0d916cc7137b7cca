package org.splicesig.grpc.server;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * The unary calls that a client has begun on a connection, and whose requests have yet to arrive.
 * Thread-safe.
 *
 * <p>If a client calls faster than the server reads, requests queue in the client's transport,
 * unseen by the memory budget, and every call is answered seconds late. Headers are not
 * flow-controlled, so that backlog shows here as many calls with no request. A new call can then be
 * refused at once, unread.
 */
final class Arrivals {
  /** Fewer late calls than this are no backlog: they may just be large, or slowly written. */
  static final int LATE_CALLS = 128;

  static final long LATE_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

  /** For this long after a refusal, the backlog is taken to continue, and is kept short. */
  static final long AFTER_REFUSAL_NANOS = TimeUnit.SECONDS.toNanos(1);

  /** The calls that may then be awaited, however briefly. They are enough to fill the window. */
  static final int CALLS_AFTER_REFUSAL = 32;

  private record Start(long nanos, long bytes) {}

  /** Oldest first. */
  @GuardedBy("this")
  private final Map<Object, Start> awaited = new LinkedHashMap<>();

  @GuardedBy("this")
  private long bytes;

  @GuardedBy("this")
  private @Nullable Long refusedAt;

  /** Begins to wait for a call's request, or returns false if too many others are late. */
  synchronized boolean expect(Object call, long now) {
    if (isBacklog(now)) {
      refusedAt = now;
      return false;
    }
    awaited.put(call, new Start(now, bytes));
    return true;
  }

  @GuardedBy("this")
  private boolean isBacklog(long now) {
    if (refusedAt != null && now - refusedAt < AFTER_REFUSAL_NANOS) {
      return awaited.size() >= CALLS_AFTER_REFUSAL && isOvertaken(oldest(0));
    }
    if (awaited.size() < LATE_CALLS) {
      return false;
    }
    Start last = oldest(LATE_CALLS - 1);
    return now - last.nanos >= LATE_NANOS && isOvertaken(last);
  }

  @GuardedBy("this")
  private Start oldest(int skipping) {
    return awaited.values().stream().skip(skipping).findFirst().orElseThrow();
  }

  /** Whether a whole window has arrived since. Time alone would count a server's pause too. */
  @GuardedBy("this")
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
