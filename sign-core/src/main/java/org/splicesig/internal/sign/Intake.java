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

  private int size;

  /** The slots that withdrawn requests have left among the rest. */
  private int holes;

  int size() {
    return size;
  }

  boolean isEmpty() {
    return size == 0;
  }

  void add(SignRequest request) {
    if (filled == CHUNK) {
      // In this order, running out of memory changes nothing.
      @Nullable SignRequest[] next = new SignRequest[CHUNK];
      if (taken == CHUNK) {
        taken = 0;
      } else {
        full.add(filling);
      }
      filling = next;
      filled = 0;
    }
    request.placeIn(filling, filled++);
    size++;
  }

  SignRequest remove() {
    SignRequest request = oldest();
    clearOldest();
    request.array = null;
    return request;
  }

  /** Takes out a request from anywhere, in constant amortized time. */
  void withdraw(SignRequest request) {
    Objects.requireNonNull(request.array)[request.slot] = null;
    size--;
    if (++holes > size + CHUNK) {
      // Moving each request to the back leaves the holes in front, to be passed over.
      for (int left = size; left > 0; left--) {
        add(oldest());
        clearOldest();
      }
      while (holes > 0) {
        advance();
        holes--;
      }
    }
  }

  private SignRequest oldest() {
    SignRequest request;
    while ((request = front()[taken]) == null) {
      advance();
      holes--;
    }
    return request;
  }

  private void clearOldest() {
    front()[taken] = null;
    advance();
    size--;
  }

  private @Nullable SignRequest[] front() {
    return full.isEmpty() ? filling : full.element();
  }

  private void advance() {
    if (++taken == CHUNK && full.poll() != null) {
      taken = 0;
    }
  }
}
