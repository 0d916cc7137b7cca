package org.splicesig.grpc.client;

import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** Retry delays that double from 20 ms to 2 s, less up to half at random. Not thread-safe. */
public final class Backoff {
  private static final long FIRST_NANOS = TimeUnit.MILLISECONDS.toNanos(20);
  private static final long LONGEST_NANOS = TimeUnit.SECONDS.toNanos(2);

  private long drawnAt = -1;
  private double jitter;

  public Backoff() {}

  /** Returns the retry time. Items that fail together share a jitter, and so share a frame. */
  public long retryAt(long now, int failures) {
    if (now != drawnAt) {
      drawnAt = now;
      jitter = ThreadLocalRandom.current().nextDouble(0.5, 1);
    }
    long delay = Math.min(LONGEST_NANOS, FIRST_NANOS << Math.min(failures - 1, 16));
    return now + (long) (delay * jitter);
  }
}
