package org.splicesig.replay.read;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.DateOrder;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.TraceException;

/**
 * Collects the events of all inputs, and the range and resolution of their times. While the order
 * of day and month is unknown, events wait on disk with both readings, so no input is read twice.
 */
final class EventCollector implements Closeable {
  /** The finest tick of any input's time format. */
  long tick = Long.MAX_VALUE;

  final Sorter sorter;
  private final Path directory;
  private final DateResolver dates;
  private @Nullable Spool waiting;
  long first = Long.MAX_VALUE;
  private long last = Long.MIN_VALUE;
  private long fraction = Unit.SECONDS.nanos;
  boolean ordered = true;
  private boolean wholeMinutes = true;
  private boolean hasMessage;

  EventCollector(Path directory, DateResolver dates) {
    this.directory = directory;
    this.dates = dates;
    sorter = new Sorter(directory);
  }

  static Event at(long nanos, Event e) {
    return new Event(nanos, e.kind(), e.sender(), e.recipients(), e.conversation(), e.size());
  }

  void add(Event event) throws IOException {
    long ifDayFirst = dates.takeDayFirst(event.nanos());
    if (dates.order == null && (waiting != null || ifDayFirst != event.nanos())) {
      waiting = waiting == null ? new Spool(directory) : waiting;
      waiting.add(event);
      waiting.add(at(ifDayFirst, event));
      return;
    }
    if (waiting != null) {
      try (Spool both = waiting) {
        waiting = null;
        Spool.Cursor events = both.read(0, both.flush());
        boolean wanted = dates.order == DateOrder.MDY;
        for (Event held; (held = events.next()) != null; wanted = !wanted) {
          if (wanted) {
            accept(held);
          }
        }
      }
    }
    accept(event);
  }

  private void accept(Event event) throws IOException {
    long nanos = event.nanos();
    ordered &= nanos >= last;
    first = Math.min(first, nanos);
    last = Math.max(last, nanos);
    while (nanos % fraction != 0) {
      fraction /= 10;
    }
    wholeMinutes &= nanos % Unit.MINUTES.nanos == 0;
    hasMessage |= event.kind() == Event.Kind.MESSAGE;
    sorter.add(event);
  }

  /** Completes the sort. Fails on ambiguous dates, no messages, or a span of over a century. */
  void finish() throws IOException {
    if (waiting != null) {
      throw dates.unsettled();
    } else if (!hasMessage) {
      throw new TraceException(
          "it has logins or logoffs, but no messages",
          "Add the messages, or give --event none if every row is one.");
    } else if (Long.compareUnsigned(last - first, Limits.SPAN_NANOS) > 0) {
      throw new TraceException(
          "its times span more than a hundred years",
          "Remove rows with placeholder dates, or check --time and --time-format.");
    }
    sorter.finish();
  }

  long resolution() {
    return wholeMinutes ? tick : fraction;
  }

  @Override
  public void close() throws IOException {
    try (sorter) {
      if (waiting != null) {
        waiting.close();
      }
    }
  }
}
