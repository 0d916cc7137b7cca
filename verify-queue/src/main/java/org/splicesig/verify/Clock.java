package org.splicesig.verify;

import org.splicesig.TimeSource;

/** Nanoseconds since the queue was built, so that times can be compared and sorted as they are. */
final class Clock {
  private final TimeSource time;
  private final long origin;

  Clock(TimeSource time) {
    this.time = time;
    origin = time.nanoTime();
  }

  long now() {
    return time.nanoTime() - origin;
  }
}
