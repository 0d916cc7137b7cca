package org.splicesig.internal.sign;

import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/**
 * The requests that wait for a batch, oldest first. Guarded by the queue's lock.
 *
 * <p>They are kept in short arrays that are each used once. One that lasted would grow old, and the
 * collector would then have to track every young request that is written to it.
 */
final class Intake {
  private static final int CHUNK = 256;

  private final Deque<SignRequest[]> full = new ArrayDeque<>();
  private SignRequest[] filling = new SignRequest[CHUNK];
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
    filling[filled++] = request;
    if (filled == CHUNK) {
      full.add(filling);
      filling = new SignRequest[CHUNK];
      filled = 0;
    }
  }

  SignRequest[] take(int most) {
    SignRequest[] requests = new SignRequest[Math.min(most, size())];
    for (int at = 0; at < requests.length; ) {
      SignRequest[] oldest = full.isEmpty() ? filling : full.element();
      int count = Math.min(requests.length - at, CHUNK - taken);
      System.arraycopy(oldest, taken, requests, at, count);
      Arrays.fill(oldest, taken, taken + count, null);
      at += count;
      taken = (taken + count) % CHUNK;
      if (taken == 0) {
        full.remove();
      }
    }
    return requests;
  }
}
