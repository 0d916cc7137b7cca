package org.splicesig.replay.run;

import java.util.concurrent.locks.LockSupport;

/** The real clock of one stage, which starts at zero. Any thread may read it. */
final class Pacer {
  /** Parking a thread overshoots by about this long, so the end of a wait is spent spinning. */
  private static final long SPIN_NANOS = 80_000;

  private static final long LONGEST_NAP = 1_000_000;

  private final long origin = System.nanoTime();

  long now() {
    return System.nanoTime() - origin;
  }

  /** Returns whether time {@code at} has come. If not, it first waits for up to a millisecond. */
  boolean reached(long at) {
    long left = at - now();
    if (Thread.currentThread().isInterrupted()) {
      throw new ReplayFailure("the replay was interrupted");
    } else if (left > SPIN_NANOS) {
      LockSupport.parkNanos(Math.min(left - SPIN_NANOS, LONGEST_NAP));
    } else if (left > 0) {
      Thread.onSpinWait();
    }
    return left <= 0;
  }
}
