package org.splicesig.replay.read;

import it.unimi.dsi.fastutil.longs.LongList;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.Trace;

/**
 * A trace that was read from files, and so knows its times as they were written.
 *
 * @param dated whether {@link #firstNanos} counts from 1970
 */
public record RecordedTrace(
    String name,
    List<String> understanding,
    EventCollector collector,
    LongList fingerprints,
    List<@Nullable String> domains,
    int conversations,
    boolean dated,
    long skippedRows)
    implements Trace {
  /** Returns the first event's time as written, in nanoseconds. */
  public long firstNanos() {
    return collector.first;
  }

  @Override
  public void forEach(Consumer<Event> action) throws IOException {
    Spool.Cursor events = collector.sorter.read();
    for (Event event; (event = events.next()) != null; ) {
      action.accept(EventCollector.at(event.nanos() - collector.first, event));
    }
  }

  @Override
  public int users() {
    return fingerprints.size();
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
  public void close() throws IOException {
    collector.close();
  }
}
