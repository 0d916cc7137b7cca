package org.splicesig.replay.read;

import static java.util.Comparator.comparingInt;
import static java.util.stream.Collectors.counting;
import static java.util.stream.Collectors.groupingBy;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.TraceException;

/** The delimiter and header of delimited text, found by trying each delimiter on its start. */
final class DelimitedLayout {
  private static final Pattern EXCEL_HINT = Pattern.compile("(?i)\"?sep=([^\"\\r\\n])\"?[\\r\\n]");
  private static final Pattern COMMENT_MARK =
      Pattern.compile("(?i)^[\\s#%/]+((columns|fields|format):)?");
  private static final int ROWS = 100;

  final char delimiter;
  private final ColumnNames names;
  private final List<Row> rows = new ArrayList<>();
  private final List<Row> comments = new ArrayList<>();
  private final List<Row> timed;
  private final int usualWidth;
  private final @Nullable Row header;
  private final boolean titled;
  private final int hintLines;

  static DelimitedLayout of(String head, ReadSettings settings, ColumnNames names)
      throws IOException {
    Matcher hint = EXCEL_HINT.matcher(head);
    boolean hinted = hint.lookingAt();
    String delimiters =
        settings.delimiter != null ? "" + settings.delimiter : hinted ? hint.group(1) : "\t;,| ";
    String text = hinted ? head.substring(hint.end() - 1) : head;
    DelimitedLayout best = new DelimitedLayout(text, delimiters.charAt(0), settings, names, hinted);
    for (int i = 1; i < delimiters.length(); i++) {
      DelimitedLayout other =
          new DelimitedLayout(text, delimiters.charAt(i), settings, names, hinted);
      best = other.score() > best.score() ? other : best;
    }
    if (settings.header == null) {
      best.refuseDoubt();
    }
    return best;
  }

  private DelimitedLayout(
      String head, char delimiter, ReadSettings settings, ColumnNames names, boolean hinted)
      throws IOException {
    this.delimiter = delimiter;
    this.names = names;
    Lines lines = new Lines(new StringReader(head));
    Splitter splitter = new Splitter(delimiter, lines);
    for (String line; rows.size() < ROWS && (line = lines.next()) != null; ) {
      boolean comment = Lines.isComment(line);
      Row row = splitter.split(line, !comment);
      if (comment && !DelimitedTable.mayBeData(row, names)) {
        if (comments.size() < 10 * ROWS) {
          comments.add(splitter.split(COMMENT_MARK.matcher(line).replaceFirst(""), false));
        }
      } else if (row.filledWidth() > 0 || row.fault != null) {
        rows.add(row);
      }
    }
    timed = rows.stream().filter(names::holdsTime).toList();
    usualWidth =
        (timed.isEmpty() ? rows : timed)
            .stream()
                .collect(groupingBy(Row::width, TreeMap::new, counting()))
                .descendingMap()
                .entrySet()
                .stream()
                .max(Map.Entry.comparingByValue())
                .map(Map.Entry::getKey)
                .orElse(1);
    titled = !Boolean.FALSE.equals(settings.header);
    header = titled ? findHeader(settings.header != null) : null;
    hintLines = hinted ? 1 : 0;
  }

  List<String> names() {
    return header == null ? List.of() : header.cells().subList(0, header.filledWidth());
  }

  int width() {
    return Math.max(1, header == null ? usualWidth : header.filledWidth());
  }

  /** Returns the header's line, or the last line of a title that has no header under it. */
  long linesBeforeData() {
    if (header != null) {
      return header.line;
    }
    // A line with the usual width is a bad row, not a title.
    return rows.stream()
        .takeWhile(row -> titled && !timed.isEmpty() && !timed.contains(row))
        .takeWhile(row -> row.fault == null && row.filledWidth() < usualWidth)
        .mapToLong(row -> row.line)
        .max()
        .orElse(hintLines);
  }

  private @Nullable Row findHeader(boolean promised) {
    Row named =
        rows.stream()
            .filter(row -> known(row) > (timed.contains(row) ? 1 : 0))
            .filter(row -> !timed.contains(row) || names.namesTime(row.cells()))
            .max(comparingInt(row -> 2 * known(row) + (fits(row) ? 3 : 0)))
            .orElse(null);
    if (named != null || rows.isEmpty()) {
      return named;
    }
    Row first = timed.stream().filter(this::fits).findFirst().orElse(rows.get(0));
    int above = rows.indexOf(first) - 1;
    if (above >= 0 && fits(rows.get(above)) && !recurs(rows.get(above))) {
      return rows.get(above);
    }
    return comments.stream()
        .filter(row -> row.line < first.line && fits(row) && 2 * known(row) >= row.filledWidth())
        .filter(row -> known(row) > 0)
        .reduce((earlier, later) -> later)
        .orElse(promised || timed.isEmpty() ? first : null);
  }

  private int known(Row row) {
    return (int) row.cells().stream().limit(Limits.COLUMNS).filter(names::isKnown).count();
  }

  private boolean fits(Row row) {
    return row.filledWidth() == usualWidth
        || row.width() == usualWidth
        || (!timed.isEmpty() && row.filledWidth() == timed.get(timed.size() - 1).filledWidth());
  }

  /** Returns whether a cell's value recurs in its column, which shows that the row is no header. */
  private boolean recurs(Row row) {
    return IntStream.range(0, row.width())
        .filter(i -> !row.cell(i).isEmpty())
        .anyMatch(i -> timed.stream().anyMatch(other -> other.cell(i).equals(row.cell(i))));
  }

  /** Scores this delimiter by known column names, then having several columns, then even widths. */
  private long score() {
    int known = header == null ? 0 : known(header);
    long agreeing = timed.stream().filter(row -> row.width() == usualWidth).count();
    long tenths = Math.round(10.0 * agreeing / Math.max(1, rows.size()));
    return 100L * known * (header != null && fits(header) ? 2 : 1)
        + (usualWidth > 1 && (tenths >= 3 || timed.isEmpty()) ? 20 : 0)
        + tenths;
  }

  private void refuseDoubt() throws TraceException {
    if (timed.isEmpty()) {
      return;
    }
    Row first = timed.get(0);
    List<String> cells = first.cells().stream().filter(cell -> !cell.isEmpty()).toList();
    if (header == null
        && cells.size() > 1
        && IntStream.range(0, cells.size()).allMatch(i -> cells.get(i).equals("" + i))) {
      throw new TraceException(
          "line " + first.line + " may be a row, or a header that numbers the columns",
          "Give --header or --no-header.");
    }
    Row last = timed.get(timed.size() - 1);
    for (Row row : timed) {
      if (header != null && row.line < header.line && shape(row).equals(shape(last))) {
        throw new TraceException(
            "line "
                + row.line
                + " looks like a row, but is above the header on line "
                + header.line,
            "Move it below the header, or make it a comment by starting it with '# '.");
      }
    }
  }

  private static List<CellShape> shape(Row row) {
    return row.cells().stream().map(CellShape::of).toList();
  }
}
