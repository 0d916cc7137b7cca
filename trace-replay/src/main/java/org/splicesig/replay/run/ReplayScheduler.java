package org.splicesig.replay.run;

import java.util.PriorityQueue;
import org.splicesig.TimeSource;
import org.splicesig.replay.traffic.Post;

/** A virtual clock with scheduled events. Events at the same time run in the order added. */
final class ReplayScheduler implements TimeSource {
  private record Event(long at, long number, Runnable action) implements Comparable<Event> {
    @Override
    public int compareTo(Event other) {
      return at != other.at ? Long.compare(at, other.at) : Long.compare(number, other.number);
    }
  }

  private final PriorityQueue<Event> events = new PriorityQueue<>();
  private long added;
  private long now;

  void at(long nanos, Runnable action) {
    events.add(new Event(nanos, added++, action));
  }

  long nextAt() {
    return events.isEmpty() ? Post.NEVER : events.element().at;
  }

  void runNext() {
    Event event = events.remove();
    advanceTo(event.at);
    event.action.run();
  }

  void advanceTo(long nanos) {
    now = Math.max(now, nanos);
  }

  @Override
  public long nanoTime() {
    return now;
  }

  @Override
  public long currentTimeMillis() {
    return now / 1_000_000;
  }
}
