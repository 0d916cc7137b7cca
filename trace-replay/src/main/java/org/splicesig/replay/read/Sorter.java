package org.splicesig.replay.read;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.read.Spool.Cursor;
import org.splicesig.replay.trace.Event;

/**
 * A stable external merge sort by time. Events are sorted a chunk at a time and written as runs,
 * which are merged as they are read. A chunk that follows on from the last extends its run, so
 * ordered input is one run. A trace of one chunk never touches the disk.
 */
final class Sorter implements Closeable {
  /** About 16 MB of events. */
  private static final int CHUNK = 250_000;

  private static final int FAN_IN = 128;
  private static final int RECIPIENTS_PER_EVENT = 16;

  private final Path directory;
  private final int chunkSize;
  private final int fanIn;
  private List<Event> chunk = new ArrayList<>();
  private int weight;
  private @Nullable Spool spool;

  /** Where each run starts, and then where the last one ends. */
  private List<Long> bounds = new ArrayList<>(List.of(0L));

  private long lastSpilled;

  Sorter(Path directory) {
    this(directory, CHUNK, FAN_IN);
  }

  Sorter(Path directory, int chunkSize, int fanIn) {
    this.directory = directory;
    this.chunkSize = chunkSize;
    this.fanIn = fanIn;
  }

  void add(Event event) throws IOException {
    chunk.add(event);
    weight += 1 + event.recipients().length / RECIPIENTS_PER_EVENT;
    if (weight >= chunkSize) {
      spill();
    }
  }

  /** Completes the sort. No event may be added afterwards. */
  void finish() throws IOException {
    if (spool == null) {
      chunk.sort(Comparator.comparingLong(Event::nanos));
      return;
    }
    if (!chunk.isEmpty()) {
      spill();
    }
    while (runs() > fanIn) {
      try (Spool old = spool) {
        spool = new Spool(directory);
        List<Long> merged = new ArrayList<>(List.of(0L));
        for (int run = 0; run < runs(); run += fanIn) {
          Cursor events = merge(old, run, Math.min(run + fanIn, runs()));
          for (Event event; (event = events.next()) != null; ) {
            spool.add(event);
          }
          merged.add(spool.flush());
        }
        bounds = merged;
      }
    }
  }

  /** Starts a pass over the sorted events. */
  Cursor read() throws IOException {
    if (spool != null) {
      return merge(spool, 0, runs());
    }
    Iterator<Event> events = chunk.iterator();
    return () -> events.hasNext() ? events.next() : null;
  }

  int runs() {
    return bounds.size() - 1;
  }

  private void spill() throws IOException {
    chunk.sort(Comparator.comparingLong(Event::nanos));
    if (spool == null) {
      spool = new Spool(directory);
    } else if (chunk.get(0).nanos() >= lastSpilled) {
      bounds.remove(runs());
    }
    for (Event event : chunk) {
      spool.add(event);
      lastSpilled = event.nanos();
    }
    bounds.add(spool.flush());
    chunk = new ArrayList<>();
    weight = 0;
  }

  private record Head(Event event, int run, Cursor rest) {}

  private Cursor merge(Spool from, int firstRun, int endRun) throws IOException {
    if (endRun - firstRun == 1) {
      return from.read(bounds.get(firstRun), bounds.get(endRun));
    }
    Comparator<Head> byTime = Comparator.comparingLong(head -> head.event.nanos());
    PriorityQueue<Head> heads = new PriorityQueue<>(byTime.thenComparingInt(Head::run));
    for (int run = firstRun; run < endRun; run++) {
      advance(heads, run, from.read(bounds.get(run), bounds.get(run + 1)));
    }
    return () -> {
      Head head = heads.poll();
      if (head == null) {
        return null;
      }
      advance(heads, head.run, head.rest);
      return head.event;
    };
  }

  private static void advance(PriorityQueue<Head> heads, int run, Cursor rest) throws IOException {
    Event event = rest.next();
    if (event != null) {
      heads.add(new Head(event, run, rest));
    }
  }

  @Override
  public void close() throws IOException {
    if (spool != null) {
      spool.close();
    }
  }
}
