package org.splicesig.grpc.client;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Delays that double up to a limit, each cut by up to half at random. Not thread-safe. */
public final class Backoff {
  private static final long FIRST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(2);

  private long drawnAt = -1;
  private double jitter;

  public Backoff() {}

  /** Items that fail at one time share their jitter, so that they still share a frame. */
  public long retryAt(long now, int failures) {
    if (now != drawnAt) {
      drawnAt = now;
      jitter = ThreadLocalRandom.current().nextDouble(0.5, 1);
    }
    long delay = Math.min(LONGEST_NANOS, FIRST_NANOS << Math.min(failures - 1, 16));
    return now + (long) (delay * jitter);
  }
}
