package org.splicesig.internal.sign;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The requests that wait for a batch, oldest first. Guarded by the queue's lock.
 *
 * <p>They are kept in short arrays that are each used once. One that lasted would grow old, and the
 * collector would then have to track every young request that is written to it.
 */
final class Intake {
  private static final int CHUNK = 256;

  private final Deque<@Nullable SignRequest[]> full = new ArrayDeque<>();
  private @Nullable SignRequest[] filling = new SignRequest[CHUNK];
  private int filled;

  /** How many have been taken from the oldest array. */
  private int taken;

  int size() {
    return full.size() * CHUNK + filled - taken;
  }

  boolean isEmpty() {
    return size() == 0;
  }

  void add(SignRequest request) {
    if (filled == CHUNK) {
      // In this order, running out of memory changes nothing.
      @Nullable SignRequest[] next = new SignRequest[CHUNK];
      full.add(filling);
      filling = next;
      filled = 0;
    }
    filling[filled++] = request;
  }

  SignRequest remove() {
    if (taken == CHUNK) {
      full.remove();
      taken = 0;
    }
    @Nullable SignRequest[] oldest = full.isEmpty() ? filling : full.element();
    SignRequest request = Objects.requireNonNull(oldest[taken]);
    oldest[taken++] = null;
    return request;
  }
}
