package org.splicesig.cli.io;

import java.io.Flushable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Daemons;

/**
 * Produces items on a background thread, a bounded number of slots ahead of one consumer. Items are
 * handed over in runs of about 256 slots, to limit synchronization. The consumer can fail and exit
 * while the producer is blocked on a pipe.
 */
public final class ReadAhead<T> implements AutoCloseable {
  public interface Producer<T> {
    void produce(Sink<T> sink) throws IOException;
  }

  /** Takes the items. The consumer may not see them until a flush. */
  public interface Sink<T> extends Flushable {
    /** Adds a large item. One that needs more slots than there are waits for all of them. */
    void add(T item, int slots) throws IOException;

    default void add(T item) throws IOException {
      add(item, 1);
    }
  }

  /** A run is handed over once it has this many slots. */
  public static final int RUN = 256;

  private record Run<T>(List<T> items, int slots) {
    Run() {
      this(List.of(), 0);
    }
  }

  /** An empty run marks the end. */
  private final BlockingQueue<Run<T>> runs = new LinkedBlockingQueue<>();

  private final int capacity;
  private final Semaphore freeSlots;
  private final Thread thread;
  private volatile @Nullable Throwable failure;
  private Run<T> run = new Run<>();
  private int taken;
  private boolean ended;

  private ReadAhead(int capacity, Producer<T> producer) {
    this.capacity = capacity;
    freeSlots = new Semaphore(capacity);
    thread = Daemons.named("splicesig-read").newThread(() -> produce(producer));
  }

  public static <T> ReadAhead<T> start(int capacity, Producer<T> producer) {
    ReadAhead<T> ahead = new ReadAhead<>(capacity, producer);
    ahead.thread.start();
    return ahead;
  }

  private void produce(Producer<T> producer) {
    Batching sink = new Batching();
    try {
      try {
        producer.produce(sink);
      } finally {
        sink.flush();
      }
    } catch (Throwable e) {
      failure = e;
    }
    runs.add(new Run<>());
  }

  /** Returns whether {@link #next} would return without waiting. */
  public boolean isReady() {
    return taken < run.items.size() || !runs.isEmpty();
  }

  /** Waits at most this long for an item or the end, and returns whether either has come. */
  public boolean await(long nanos) throws IOException {
    if (taken == run.items.size() && !ended) {
      freeSlots.release(run.slots);
      run = new Run<>();
      taken = 0;
      Run<T> next;
      try {
        next = runs.poll(nanos, TimeUnit.NANOSECONDS);
      } catch (InterruptedException e) {
        throw interrupted();
      }
      if (next == null) {
        return false;
      }
      run = next;
      ended = run.items.isEmpty();
    }
    return true;
  }

  /** Returns the next item. After the last, returns null or throws the producer's failure. */
  public @Nullable T next() throws IOException {
    if (await(Long.MAX_VALUE) && !ended) {
      return run.items.get(taken++);
    }
    Throwable failed = failure;
    if (failed != null) {
      throw CommandException.of(failed);
    }
    return null;
  }

  /** Asks the producer to stop, and does not wait for it. */
  @Override
  public void close() {
    thread.interrupt();
    runs.clear();
  }

  private static InterruptedIOException interrupted() {
    Thread.currentThread().interrupt();
    return new InterruptedIOException();
  }

  private final class Batching implements Sink<T> {
    private List<T> items = new ArrayList<>();
    private int slots;

    @Override
    public void add(T item, int itemSlots) throws IOException {
      items.add(item);
      slots = Math.min(slots + itemSlots, capacity);
      if (slots >= Math.min(RUN, capacity)) {
        flush();
      }
    }

    @Override
    public void flush() throws IOException {
      if (!items.isEmpty()) {
        try {
          freeSlots.acquire(slots);
        } catch (InterruptedException e) {
          throw interrupted();
        }
        runs.add(new Run<>(items, slots));
        items = new ArrayList<>(items.size());
        slots = 0;
      }
    }
  }
}
