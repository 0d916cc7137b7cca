package org.splicesig.replay.traffic;

/**
 * A stretch of a trace that is played as a loop.
 *
 * @param from its first row
 * @param to the row after its last
 * @param start the played time at which it begins
 * @param nanos its length
 */
public record Window(long from, long to, long start, long nanos) {
  public static Window whole(IndexedTrace indexedTrace) {
    return new Window(0, indexedTrace.messages(), 0, indexedTrace.times.period());
  }

  /** Returns the earliest stretch of this length with the most messages. */
  public static Window busiest(IndexedTrace indexedTrace, long nanos) {
    PlayedTimes times = indexedTrace.times;
    if (nanos >= times.period()) {
      return whole(indexedTrace);
    }
    long best = 0;
    long most = 0;
    for (long from = 0, to = 0; from < times.size(); from++) {
      while (to < times.size() && times.of(to) - times.of(from) < nanos) {
        to++;
      }
      if (to - from > most) {
        best = from;
        most = to - from;
      }
    }
    return new Window(best, best + most, times.of(best), nanos);
  }

  public long messages() {
    return to - from;
  }

  /** Returns its messages a second. */
  public double rate() {
    return messages() * 1e9 / nanos;
  }
}
