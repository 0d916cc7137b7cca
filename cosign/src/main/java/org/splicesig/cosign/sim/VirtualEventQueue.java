package org.splicesig.cosign.sim;

import java.util.Arrays;

/**
 * A virtual clock and its pending tasks. Tasks of one instant run in the order given.
 *
 * <p>The queue is a 4-ary heap, in which node i has children 4i+1 to 4i+4. It holds only longs, so
 * sifting follows no pointers and needs no write barriers. Element 2i is a task's time. Element
 * 2i+1 has its serial number in the high bits, and its slot in {@code tasks} in the low bits.
 */
final class VirtualEventQueue {
  private static final int SLOT_BITS = 26;

  @SuppressWarnings("UnnecessaryLambda") // One object fills every empty slot.
  private static final Runnable VACANT = () -> {};

  private long[] heap = new long[0];
  private Runnable[] tasks = new Runnable[0];

  /** From {@code size} on, the slots not in use. */
  private int[] free = new int[0];

  private int size;
  private long serial;
  private long now;

  long now() {
    return now;
  }

  /** Schedules a task. A time that has passed means now. */
  void at(long nanos, Runnable task) {
    if (size == tasks.length) {
      grow();
    }
    int slot = free[size];
    tasks[slot] = task;
    long time = Math.max(nanos, now);
    int hole = size++;
    // The newcomer has the highest serial number, so it loses every tie.
    while (hole > 0 && time < heap[2 * ((hole - 1) / 4)]) {
      hole = fill(hole, (hole - 1) / 4);
    }
    heap[2 * hole] = time;
    heap[2 * hole + 1] = (serial++ << SLOT_BITS) | slot;
  }

  /** Runs tasks until none is left. */
  void run() {
    while (size > 0) {
      now = heap[0];
      int slot = (int) (heap[1] & ((1 << SLOT_BITS) - 1));
      Runnable task = tasks[slot];
      tasks[slot] = VACANT;
      free[--size] = slot;
      sinkLast();
      task.run();
    }
  }

  /** Fills the root's place, with the entry that lies just beyond the heap's end. */
  private void sinkLast() {
    int hole = 0;
    while (true) {
      int least = size;
      for (int child = 4 * hole + 1, end = Math.min(child + 4, size); child < end; child++) {
        if (before(child, least)) {
          least = child;
        }
      }
      hole = fill(hole, least);
      if (hole == size) {
        return;
      }
    }
  }

  private boolean before(int a, int b) {
    return heap[2 * a] < heap[2 * b]
        || (heap[2 * a] == heap[2 * b] && heap[2 * a + 1] < heap[2 * b + 1]);
  }

  /** Moves an entry into the hole, and returns the hole that this leaves. */
  private int fill(int hole, int from) {
    heap[2 * hole] = heap[2 * from];
    heap[2 * hole + 1] = heap[2 * from + 1];
    return from;
  }

  private void grow() {
    int capacity = Math.max(64, 2 * size);
    if (capacity > 1 << SLOT_BITS) {
      throw new IllegalStateException("the simulation has too many events pending");
    }
    heap = Arrays.copyOf(heap, 2 * capacity);
    tasks = Arrays.copyOf(tasks, capacity);
    free = new int[capacity];
    Arrays.setAll(free, slot -> slot);
  }
}
