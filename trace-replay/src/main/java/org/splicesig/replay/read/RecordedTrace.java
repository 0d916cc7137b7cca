package org.splicesig.replay.read;

import it.unimi.dsi.fastutil.longs.LongList;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.Trace;

/** A trace that was read from files, and so knows its times as they were written. */
public final class RecordedTrace implements Trace {
  private final String name;
  private final List<String> understanding;
  private final EventCollector collector;
  private final LongList fingerprints;
  private final List<@Nullable String> domains;
  private final int conversations;
  private final boolean dated;
  private final long skippedRows;

  RecordedTrace(
      String name,
      List<String> understanding,
      EventCollector collector,
      IdNumbering numbering,
      boolean dated,
      long skippedRows) {
    this.name = name;
    this.understanding = List.copyOf(understanding);
    this.collector = collector;
    this.fingerprints = numbering.fingerprints;
    this.domains = numbering.domains;
    this.conversations = numbering.conversations();
    this.dated = dated;
    this.skippedRows = skippedRows;
  }

  /** Returns the first event's time as written, in nanoseconds. */
  public long firstNanos() {
    return collector.first();
  }

  /** Returns whether {@link #firstNanos} counts from 1970. */
  public boolean isDated() {
    return dated;
  }

  public long skippedRows() {
    return skippedRows;
  }

  @Override
  public void forEach(Consumer<Event> action) throws IOException {
    Spool.Cursor events = collector.sorter.read();
    for (Event event; (event = events.next()) != null; ) {
      action.accept(EventCollector.at(event.nanos() - collector.first(), event));
    }
  }

  @Override
  public int users() {
    return fingerprints.size();
  }

  @Override
  public int conversations() {
    return conversations;
  }

  @Override
  public long fingerprint(int user) {
    return fingerprints.getLong(user);
  }

  @Override
  public @Nullable String domain(int user) {
    return domains.get(user);
  }

  @Override
  public long resolutionNanos() {
    return collector.resolution();
  }

  @Override
  public String name() {
    return name;
  }

  @Override
  public List<String> understanding() {
    return understanding;
  }

  @Override
  public void close() throws IOException {
    collector.close();
  }
}
