package org.splicesig.cosign.round;

import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/**
 * A member's clock and processor, real or simulated. It runs one task of a round at a time, and
 * never inside the call that submitted the task, so protocols need no locks.
 */
public interface RoundLoop {
  long nanoTime();

  /** Runs a task after a delay. */
  void after(long nanos, Runnable task);

  /** Queues a signature's check for the member's processor, and then passes on the verdict. */
  void check(BooleanSupplier check, Consumer<Boolean> verdict);
}
