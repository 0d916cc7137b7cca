package org.splicesig.replay.traffic;

import java.util.Comparator;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** Merges the copies of some traffic in time order. */
final class CopyMerger implements Source<Post> {
  /** The furthest that a copy is shifted, either way. */
  private static final long HOUR = 3_600_000_000_000L;

  private final Traffic traffic;
  private final IndexedTrace indexedTrace;
  private final Window window;
  private final int onlyFrom;
  private final int onlyTo;
  private final DestinationFinder audience;
  private final StatelessRandom kept;
  private final StatelessRandom looks;
  private final PriorityQueue<Copy> playing =
      new PriorityQueue<>(
          Comparator.<Copy>comparingLong(copy -> copy.at).thenComparingLong(copy -> copy.number));

  CopyMerger(Traffic traffic, int onlyFrom, int onlyTo) {
    this.traffic = traffic;
    this.onlyFrom = onlyFrom;
    this.onlyTo = onlyTo;
    indexedTrace = traffic.indexedTrace();
    window = traffic.window();
    audience = new DestinationFinder(indexedTrace, traffic.homes());
    kept = traffic.rng().named("kept");
    looks = traffic.rng().named("looks");
    start(traffic.rng().named("shifts"));
  }

  /** Starts the copies in groups. A group shares one shift, and plays successive window slices. */
  private void start(StatelessRandom shifts) {
    long period = window.nanos();
    long slice = traffic.steady() ? Math.min(traffic.nanos(), period) : period;
    long perRound = period / slice;
    long reach = traffic.steady() ? period : Math.min(period, HOUR);
    for (long number = 0; number < traffic.copies(); ) {
      long round = number / perRound;
      long shift = round == 0 ? 0 : shifts.below(2 * reach, round, 0) - reach;
      Copy copy = new Copy(number, Math.floorMod(shift + number % perRound * slice, period));
      // Skip the slices that hold no message, since there may be millions of them.
      number = Math.min((round + 1) * perRound, number + Math.max(1, copy.elapsed() / slice));
      if (copy.advance()) {
        playing.add(copy);
      }
    }
  }

  @Override
  public @Nullable Post next() {
    Copy copy = playing.poll();
    if (copy == null) {
      return null;
    }
    Post post = copy.post;
    if (copy.advance()) {
      playing.add(copy);
    }
    return post;
  }

  private final class Copy {
    final long number;
    long at;
    @Nullable Post post;
    private long row;
    private long lap;

    /** The played time at which this copy starts, less one window for each time it has wrapped. */
    private long origin;

    Copy(long number, long shift) {
      this.number = number;
      origin = window.start() + shift;
      row = indexedTrace.times.search(window.from(), window.to(), origin);
    }

    /** Returns the time of the next row, before the speed is applied. */
    long elapsed() {
      if (row == window.to()) {
        row = window.from();
        origin -= window.nanos();
        lap++;
      }
      return indexedTrace.times.of(row) - origin;
    }

    private long scaled(long nanos) {
      return traffic.speed() == 1 ? nanos : (long) (nanos / traffic.speed());
    }

    /** Moves to the next message that is wanted, and returns whether there is one. */
    boolean advance() {
      post = null;
      while (post == null) {
        long elapsed = elapsed();
        at = scaled(elapsed);
        if (at >= traffic.nanos() || (!traffic.steady() && elapsed >= window.nanos())) {
          return false;
        }
        post = post(row++);
      }
      return true;
    }

    private @Nullable Post post(long row) {
      // Each lap has new users, since nothing in the trace joins its end to its start.
      long copy = lap == 0 ? number : StatelessRandom.mix(number, lap);
      int home = traffic.homes().of(indexedTrace.sender(row), copy);
      if ((onlyFrom != DestinationFinder.ANY && home != onlyFrom)
          || (home == onlyTo && !traffic.homes().isOneService())) {
        return null;
      }
      double share = traffic.copies() - number;
      // Thin a partial copy by conversation, but the only copy by message, or it might keep none.
      long kind = number == 0 ? row : indexedTrace.stream(row);
      if ((share < 1 && !kept.chance(share, copy, kind))
          || (audience.find(row, copy, home, onlyTo) == 0 && onlyTo != DestinationFinder.ANY)) {
        return null;
      }
      long stream = StatelessRandom.mix(copy, indexedTrace.stream(row));
      int[] to = audience.servers();
      long[] neededAt = new long[to.length];
      for (int i = 0; i < to.length; i++) {
        neededAt[i] = neededAt(audience.onlineAt(to[i]), stream, to[i]);
      }
      return new Post(
          at, StatelessRandom.mix(copy, row), home, stream, indexedTrace.size(row), to, neededAt);
    }

    private long neededAt(long onlineAt, long stream, int server) {
      long needed = onlineAt == Post.NEVER ? Post.NEVER : scaled(onlineAt - origin);
      if (traffic.steady()) {
        long every = traffic.warmUpNanos();
        needed =
            Math.min(needed, at + Math.floorMod(looks.below(every, stream, server) - at, every));
      }
      return needed < traffic.nanos() ? needed : Post.NEVER;
    }
  }
}
