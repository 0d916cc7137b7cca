package org.splicesig.replay.read;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.TraceException;

/** Reads one input's times as nanoseconds, since 1970 if they are dates. */
interface TimeParser {
  long parse(String cell) throws BadRowException;

  /** Returns whether the times are dates, and not counted from some start. */
  boolean isDated();

  /** Returns the coarsest resolution that this format implies, in nanoseconds. */
  default long tick() {
    return Unit.SECONDS.nanos;
  }

  /** Describes the times, once all have been read. */
  String describe();

  /** Chooses a parser from a column's first cells. {@code before} is the previous input's. */
  static TimeParser of(
      String name,
      List<String> cells,
      ReadSettings settings,
      @Nullable TimePattern pattern,
      DateResolver dates,
      @Nullable TimeParser before)
      throws TraceException {
    if (pattern != null) {
      return pattern;
    }
    CellShape shape =
        CellShape.commonest(
            cells.stream().limit(100).map(CellShape::of).filter(CellShape::mayBeTime).toList());
    if (NumericTimes.reads(settings.timeFormat)
        || (settings.timeFormat == null && shape == CellShape.NUMBER)) {
      return new NumericTimes(name, cells, settings, dates, before != null && !before.isDated());
    }
    if (shape == CellShape.CLOCK) {
      throw new TraceException(
          "times such as " + TraceWording.quote(cells.get(0)) + " have no date",
          "Add the dates or, if all are on one day, give such as --time-format H:mm:ss.");
    }
    return new DatedTimes(dates);
  }
}
