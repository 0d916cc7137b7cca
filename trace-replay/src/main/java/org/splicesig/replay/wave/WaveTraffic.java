package org.splicesig.replay.wave;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import it.unimi.dsi.fastutil.longs.LongHeaps;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.traffic.Source;

/** A population's messages in time order, from time 0. Not thread-safe. */
public final class WaveTraffic implements Source<Event> {
  /** The mean time between one user's messages: the paper's peak hour has 3.8M from 47k users. */
  public static final double MILLIS_PER_MESSAGE = 3_600_000.0 * 47_000 / 3_800_000;

  /** In less time than this, the load is too low to give every seat a message. */
  private static final long SHORTEST_PERIOD_MILLIS = 600_000;

  private static final int SMALLEST_BYTES = 100;
  private static final int LARGEST_BYTES = 300;
  private static final int[] NO_RECIPIENTS = {};

  // A heap entry packs a time above a seat number, which allows 17 years and 6 million users.
  private static final int SEAT_BITS = 24;
  private static final long NEVER = Long.MAX_VALUE >>> SEAT_BITS;

  private final WavePopulation population;
  private final SplitMix64 rng;
  private final BurstSchedule[] seats;
  private final long[] heap;
  private final long endMillis;
  private long left;

  /**
   * Starts before the first message.
   *
   * @param periodMillis the time over which the paper's statistics are to hold
   * @param endMillis the time before which to stop
   * @param limit the most messages to give
   */
  public WaveTraffic(WavePopulation population, long periodMillis, long endMillis, long limit) {
    this.population = population;
    this.endMillis = Math.min(endMillis, NEVER);
    left = limit;
    rng = new SplitMix64(population.trafficSeed());
    seats = new BurstSchedule[population.seats()];
    heap = new long[seats.length];
    long period = Math.max(periodMillis, SHORTEST_PERIOD_MILLIS);
    double total = period / MILLIS_PER_MESSAGE * population.users();
    for (int i = 0; i < seats.length; i++) {
      // The first two seats share a wave, so even the shortest trace has something to deliver.
      seats[i] = new BurstSchedule(population.messages(i, total), period, i < 2, rng);
      heap[i] = entry(i);
    }
    LongHeaps.makeHeap(heap, heap.length, null);
  }

  private long entry(int index) {
    return Math.min(seats[index].millis(), NEVER) << SEAT_BITS | index;
  }

  @Override
  public @Nullable Event next() {
    long millis = heap[0] >>> SEAT_BITS;
    if (left == 0 || millis >= endMillis) {
      return null;
    }
    left--;
    int seat = (int) (heap[0] & ((1 << SEAT_BITS) - 1));
    int size = SMALLEST_BYTES + rng.below(LARGEST_BYTES - SMALLEST_BYTES + 1);
    seats[seat].advance(rng);
    heap[0] = entry(seat);
    LongHeaps.downHeap(heap, heap.length, 0, null);
    return new Event(
        MILLISECONDS.toNanos(millis),
        Event.Kind.MESSAGE,
        population.user(seat),
        NO_RECIPIENTS,
        population.wave(seat),
        size);
  }
}
