package org.splicesig.verify;

import org.splicesig.TimeSource;

/** Gives nanoseconds since the queue was built, so that times compare without overflow. */
final class ElapsedClock {
  private final TimeSource time;
  private final long origin;

  ElapsedClock(TimeSource time) {
    this.time = time;
    origin = time.nanoTime();
  }

  long now() {
    return time.nanoTime() - origin;
  }
}
