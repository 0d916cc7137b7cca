package org.splicesig.cosign.sim;

import java.util.PriorityQueue;
import java.util.Queue;

/** A virtual clock and its pending tasks. Tasks of one instant run in the order given. */
final class VirtualEventQueue {
  private record Event(long time, long serial, Runnable task) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return time != other.time
          ? Long.compare(time, other.time)
          : Long.compare(serial, other.serial);
    }
  }

  private final Queue<Event> pending = new PriorityQueue<>();
  private long serial;
  private long now;

  long now() {
    return now;
  }

  /** Schedules a task. A time that has passed means now. */
  void at(long nanos, Runnable task) {
    pending.add(new Event(Math.max(nanos, now), serial++, task));
  }

  /** Runs tasks until none is left. */
  void run() {
    for (Event next; (next = pending.poll()) != null; ) {
      now = next.time;
      next.task.run();
    }
  }
}
