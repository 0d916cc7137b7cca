package org.splicesig.replay.read;

import java.util.List;
import org.splicesig.replay.trace.Column;
import org.splicesig.replay.trace.TraceException;

/** Reads one input's times as nanoseconds, since 1970 if they are dates. */
interface TimeParser {
  long parse(String cell) throws BadRowException, TraceException;

  /** Returns whether the times are dates, and not counted from some start. */
  boolean isDated();

  /** Returns the coarsest resolution that this format implies, in nanoseconds. */
  long tick();

  /** Describes the times, once all have been read. */
  String describe();

  /** Chooses a parser. If {@code relative}, an earlier input's times counted from a start. */
  static TimeParser of(Sample sample, Columns columns, DateResolver dates, boolean relative)
      throws TraceException {
    Formats formats = sample.formats;
    List<String> cells =
        sample.rows.stream()
            .map(row -> RowParser.timeCell(row, columns))
            .filter(cell -> !cell.isEmpty())
            .toList();
    List<CellShape> shapes =
        formats.shapes(cells).stream().filter(s -> s != CellShape.TEXT).toList();
    CellShape shape = Sample.commonest(shapes, CellShape.TEXT);
    String format = formats.settings().timeFormat;
    if (NumericTimes.reads(format) || (format == null && shape == CellShape.NUMBER)) {
      String name = columns.of(Column.TIME).get(0).name;
      return new NumericTimes(name, cells, formats.settings(), dates, relative);
    } else if (shape == CellShape.CLOCK && formats.times() == null) {
      String pattern = cells.get(0).matches(".*:.*:.*") ? "H:mm:ss" : "H:mm";
      throw new TraceException(
          "times such as " + TraceWording.quote(cells.get(0)) + " have no date",
          "Add the dates or, if all are on one day, give --time-format " + pattern);
    }
    return new DatedTimes(dates, formats.times());
  }
}
