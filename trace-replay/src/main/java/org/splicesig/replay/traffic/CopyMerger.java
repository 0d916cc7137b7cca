package org.splicesig.replay.traffic;

import it.unimi.dsi.fastutil.longs.LongArrays;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Merges the copies of some traffic in time order. A trial may have a million copies with a message
 * or two each, so a waiting copy is only four numbers, and its post is made when it is due.
 */
final class CopyMerger implements Source<Post> {
  /** The furthest that a copy is shifted, either way. */
  private static final long HOUR = 3_600_000_000_000L;

  /** The longs in a saved copy. */
  private static final int WORDS = 4;

  private final Traffic traffic;
  private final IndexedTrace indexedTrace;
  private final Window window;
  private final int onlyFrom;
  private final int onlyTo;
  private final DestinationFinder destinations;
  private final StatelessRandom kept;
  private final StatelessRandom looks;

  /** Each waiting copy's place in {@link #saved}, by the time of its next message. */
  private final TimeHeap waiting = new TimeHeap();

  private long[] saved = {};

  // The copy that is being moved.
  private long number;
  private long row;
  private long lap;

  /** The played time at which that copy starts, less one window for each time it has wrapped. */
  private long origin;

  CopyMerger(Traffic traffic, int onlyFrom, int onlyTo) {
    this.traffic = traffic;
    this.onlyFrom = onlyFrom;
    this.onlyTo = onlyTo;
    indexedTrace = traffic.indexedTrace();
    window = traffic.window();
    destinations = new DestinationFinder(indexedTrace, traffic.homes(), onlyTo);
    kept = traffic.rng().named("kept");
    looks = traffic.rng().named("looks");
    start(traffic.rng().named("shifts"));
  }

  /** Starts the copies in rounds. A round shares one shift, and plays successive window slices. */
  private void start(StatelessRandom shifts) {
    long period = window.nanos();
    long slice = traffic.steady() ? Math.min(traffic.nanos(), period) : period;
    long perRound = period / slice;
    long reach = traffic.steady() ? period : Math.min(period, HOUR);
    int place = 0;
    for (long round = 0; round * perRound < traffic.copies(); round++) {
      long shift =
          round == 0 ? 0 : Math.floorMod(shifts.below(2 * reach, round, 0) - reach, period);
      long first = indexedTrace.times.search(window.from(), window.to(), window.start() + shift);
      number = round * perRound;
      while (number < (round + 1) * perRound && number < traffic.copies()) {
        origin = window.start() + shift;
        while (first < window.to() && indexedTrace.times.of(first) < origin) {
          first++;
        }
        row = first;
        lap = 0;
        // Skip the slices that hold no message, since there may be millions of them.
        long skipped = Math.max(1, elapsed() / slice);
        if (seek()) {
          save(place);
          waiting.add(at(), place);
          place += WORDS;
        }
        number += skipped;
        shift += skipped * slice;
        if (shift >= period) {
          shift -= period;
          first = window.from();
        }
      }
    }
  }

  @Override
  public @Nullable Post next() {
    if (waiting.isEmpty()) {
      return null;
    }
    int place = waiting.first();
    load(place);
    Post post = post();
    row++;
    if (seek()) {
      save(place);
      waiting.replaceFirst(at(), place);
    } else {
      waiting.removeFirst();
    }
    return post;
  }

  private void save(int place) {
    saved = LongArrays.grow(saved, place + WORDS);
    saved[place] = number;
    saved[place + 1] = row;
    saved[place + 2] = lap;
    saved[place + 3] = origin;
  }

  private void load(int place) {
    number = saved[place];
    row = saved[place + 1];
    lap = saved[place + 2];
    origin = saved[place + 3];
  }

  /** Returns the time of the row, before the speed is applied. It wraps at the window's end. */
  private long elapsed() {
    if (row == window.to()) {
      row = window.from();
      origin -= window.nanos();
      lap++;
    }
    return indexedTrace.times.of(row) - origin;
  }

  private long at() {
    return scaled(elapsed());
  }

  private long scaled(long nanos) {
    return traffic.speed() == 1 ? nanos : (long) (nanos / traffic.speed());
  }

  /**
   * Names the copy's users. Each lap has new ones, since nothing joins a trace's end to its start.
   */
  private long copy() {
    return lap == 0 ? number : StatelessRandom.mix(number, lap);
  }

  /** Moves to the first wanted message at or after the row, and returns whether there is one. */
  private boolean seek() {
    for (; at() < traffic.nanos() && (traffic.steady() || elapsed() < window.nanos()); row++) {
      if (isWanted(copy())) {
        return true;
      }
    }
    return false;
  }

  private boolean isWanted(long copy) {
    double share = traffic.copies() - number;
    // Thin a partial copy by conversation, but the only copy by message, or it might keep none.
    return (share >= 1 || kept.chance(share, copy, number == 0 ? row : indexedTrace.stream(row)))
        && (onlyFrom == DestinationFinder.ANY || home(copy) == onlyFrom)
        && (onlyTo == DestinationFinder.ANY || destinations.reaches(row, copy));
  }

  private int home(long copy) {
    return traffic.homes().of(indexedTrace.sender(row), copy);
  }

  private Post post() {
    long at = at();
    long copy = copy();
    int home = onlyFrom == DestinationFinder.ANY ? home(copy) : onlyFrom;
    long stream = StatelessRandom.mix(copy, indexedTrace.stream(row));
    int[] to = destinations.find(row, copy, home);
    long[] neededAt = new long[to.length];
    if (onlyFrom == DestinationFinder.ANY) {
      destinations.findTimes();
      Arrays.setAll(neededAt, i -> neededAt(at, stream, to[i]));
    } else {
      Arrays.fill(neededAt, Post.NEVER);
    }
    return new Post(
        at, StatelessRandom.mix(copy, row), home, stream, indexedTrace.size(row), to, neededAt);
  }

  private long neededAt(long at, long stream, int server) {
    long onlineAt = destinations.onlineAt(server);
    long needed = onlineAt == Post.NEVER ? Post.NEVER : scaled(onlineAt - origin);
    if (traffic.steady() && needed > at) {
      long every = traffic.warmUpNanos();
      needed = Math.min(needed, at + Math.floorMod(looks.below(every, stream, server) - at, every));
    }
    return needed < traffic.nanos() ? needed : Post.NEVER;
  }
}
