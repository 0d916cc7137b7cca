package org.splicesig;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.atomic.AtomicLong;

/** Time that moves only when told to, for stepped queues in tests and simulations. Thread-safe. */
public final class ManualTime implements TimeSource {
  private final long startMillis;
  private final AtomicLong nanos = new AtomicLong();

  /** Creates a clock that stands at {@code start}. */
  public ManualTime(Instant start) {
    startMillis = start.toEpochMilli();
  }

  /**
   * Moves time on.
   *
   * @throws IllegalArgumentException if the duration is negative
   */
  public void advance(Duration duration) {
    if (duration.isNegative()) {
      throw new IllegalArgumentException("time cannot go back by " + duration.negated());
    }
    nanos.addAndGet(duration.toNanos());
  }

  @Override
  public long currentTimeMillis() {
    return startMillis + nanos.get() / 1_000_000;
  }

  @Override
  public long nanoTime() {
    return nanos.get();
  }
}
