package org.splicesig.replay.traffic;

/** When each message is played: its time in the trace, with ties spread and silences shortened. */
final class PlayedTimes {
  private static final long MIN_PERIOD = 1_000_000;
  private static final long MAX_LAST_GAP = 3_600_000_000_000L;

  private final LongFile traced = new LongFile();
  private final LongFile played = new LongFile();
  private final long resolution;
  private final long maxGap;
  long ties;
  long shortened;

  PlayedTimes(long resolution, long maxGap) {
    this.resolution = resolution;
    this.maxGap = maxGap;
  }

  void add(long nanos) {
    traced.add(nanos);
  }

  /** Works out the played times, once all are added. */
  void finish() {
    for (long first = 0, end; first < size(); first = end) {
      long tick = traced.get(first);
      for (end = first + 1; end < size() && traced.get(end) == tick; end++) {}
      // Played together, one tick's messages would batch far better than they really could.
      long room = end < size() ? Math.min(resolution, traced.get(end) - tick) : resolution;
      for (long i = first + 1; i < end; i++) {
        traced.set(i, tick + (long) ((double) room * (i - first) / (end - first)));
        ties++;
      }
    }
    played.add(0);
    for (long i = 1; i < size(); i++) {
      long gap = traced.get(i) - traced.get(i - 1);
      shortened += gap > maxGap ? 1 : 0;
      played.add(played.get(i - 1) + Math.min(gap, maxGap));
    }
  }

  long size() {
    return traced.size();
  }

  long traced(long row) {
    return traced.get(row);
  }

  long of(long row) {
    return played.get(row);
  }

  /** Returns the first row of a range that is played at this time or later. */
  long search(long from, long to, long nanos) {
    return played.search(from, to, nanos);
  }

  /** Converts a time in the trace to a played time. */
  long playedAt(long nanos) {
    long before = traced.search(0, size(), nanos) - 1;
    return before < 0 ? 0 : played.get(before) + Math.min(nanos - traced.get(before), maxGap);
  }

  /** Returns the length of one loop of the trace, which adds a mean gap after the last message. */
  long period() {
    long last = of(size() - 1);
    long gap = size() == 1 ? Math.min(resolution, maxGap) : last / (size() - 1);
    return Math.max(MIN_PERIOD, last + Math.max(1, Math.min(gap, MAX_LAST_GAP)));
  }
}
