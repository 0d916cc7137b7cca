package org.splicesig.cli.io;

import java.io.Flushable;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Daemons;

/**
 * Produces items on a background thread, a bounded number ahead of one consumer. Items are handed
 * over in runs of up to 256, to limit synchronization. The consumer is the command's main thread,
 * so it can fail and exit while the producer is blocked on a pipe.
 */
public final class ReadAhead<T> implements AutoCloseable {
  public interface Producer<T> {
    void produce(Sink<T> sink) throws IOException;
  }

  /** Takes the items. The consumer may not see them until a flush. */
  public interface Sink<T> extends Flushable {
    void add(T item) throws IOException;
  }

  private static final int RUN = 256;

  /** An empty run marks the end. */
  private final BlockingQueue<List<T>> runs = new LinkedBlockingQueue<>();

  private final Semaphore freeSlots;
  private final Thread thread;
  private volatile @Nullable Throwable failure;
  private List<T> run = List.of();
  private int taken;
  private boolean ended;

  private ReadAhead(int capacity, Producer<T> producer) {
    freeSlots = new Semaphore(Math.max(capacity, RUN));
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
    runs.add(List.of());
  }

  /** Returns whether {@link #next} would return without waiting. */
  public boolean isReady() {
    return taken < run.size() || !runs.isEmpty();
  }

  /** Returns the next item. After the last, returns null or throws the producer's failure. */
  public @Nullable T next() throws IOException {
    if (taken == run.size() && !ended) {
      freeSlots.release(taken);
      try {
        run = runs.take();
      } catch (InterruptedException e) {
        throw interrupted();
      }
      taken = 0;
      ended = run.isEmpty();
    }
    if (!ended) {
      return run.get(taken++);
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
    private List<T> items = new ArrayList<>(RUN);

    @Override
    public void add(T item) throws IOException {
      items.add(item);
      if (items.size() == RUN) {
        flush();
      }
    }

    @Override
    public void flush() throws IOException {
      if (!items.isEmpty()) {
        try {
          freeSlots.acquire(items.size());
        } catch (InterruptedException e) {
          throw interrupted();
        }
        runs.add(items);
        items = new ArrayList<>(RUN);
      }
    }
  }
}
