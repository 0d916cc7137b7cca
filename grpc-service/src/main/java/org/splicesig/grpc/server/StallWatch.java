package org.splicesig.grpc.server;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Times how long one call has waited for its client, which holds memory meanwhile. Keepalive pings
 * cannot detect this, since a stalled client's transport still answers them. Used only within the
 * call's events.
 */
final class StallWatch {
  /** How long a client may leave results unread, or a request half sent. */
  static final long STALL_NANOS = TimeUnit.MINUTES.toNanos(1);

  /** When the call was first seen waiting, or null if the client has made progress since. */
  private @Nullable Long stalledAt;

  boolean isTiming() {
    return stalledAt != null;
  }

  void clear() {
    stalledAt = null;
  }

  /** Records a periodic check, and returns whether the call has now waited too long. */
  boolean check(boolean waitingForClient, long now) {
    if (!waitingForClient) {
      stalledAt = null;
    } else if (stalledAt == null) {
      stalledAt = now;
    }
    return stalledAt != null && now - stalledAt >= STALL_NANOS;
  }
}
