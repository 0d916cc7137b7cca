package org.splicesig.replay.read;

import java.io.IOException;
import java.io.StringReader;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.TraceException;

/**
 * The delimiter and header of delimited text. The delimiter is the one on which the sampled rows
 * agree: it gives them one width, which a header shares, and leaves each a whole time.
 */
final class DelimitedLayout {
  private static final int HEADER_ROWS = 100;
  private static final Comparator<DelimitedLayout> AGREEMENT =
      Comparator.<DelimitedLayout, Boolean>comparing(
              l -> l.named && (l.agreed >= 0.5 || l.timed.isEmpty()))
          .thenComparing(l -> l.width > 1 && l.agreed >= 0.5)
          .thenComparing(l -> l.agreed)
          .thenComparing(l -> l.known(l.header));

  final char delimiter;
  final @Nullable Row header;
  final int width;

  /** The first line below any title and header. */
  final long start;

  private final Formats formats;
  private final List<Row> rows = new ArrayList<>();
  private final List<Row> timed = new ArrayList<>();
  private final List<Row> comments = new ArrayList<>();
  private final boolean named;
  private final double agreed;

  static DelimitedLayout of(DecodedInput input, Formats formats) throws IOException {
    String hint = input.head().lines().findFirst().orElse("").replace("\"", "");
    String tried = hint.matches("(?i)sep=.") ? hint.substring(4) : "\t;,|\u2502 ";
    Character given = formats.settings().delimiter;
    List<DelimitedLayout> all = new ArrayList<>();
    for (char c : (given == null ? tried : "" + given).toCharArray()) {
      if (all.isEmpty() || input.head().indexOf(c) >= 0) {
        all.add(new DelimitedLayout(input.head(), c, formats));
      }
    }
    DelimitedLayout best = Collections.max(all, AGREEMENT);
    // Words may line up by chance, but a name that ends in a colon or bracket is no cell.
    Stream<String> cells = best.timed.stream().limit(1).flatMap(row -> row.cells().stream());
    boolean chat = formats.known().chosen().isEmpty() && cells.anyMatch(c -> c.matches(".*[:>]"));
    boolean even = best.delimiter == ' ' ? best.agreed >= 0.9 && !chat : best.agreed >= 0.5;
    boolean headed = best.delimiter == ' ' ? best.named : best.known(best.header) > 0;
    if (given == null && !even && !headed) {
      LinePattern.refuseLog(input.lines());
    }
    if (formats.settings().header == null && !best.timed.isEmpty()) {
      best.refuseDoubt();
    }
    return best;
  }

  private DelimitedLayout(String head, char delimiter, Formats formats) throws IOException {
    this.delimiter = delimiter;
    this.formats = formats;
    Lines lines = new Lines(new StringReader(head));
    Splitter splitter = new Splitter(delimiter, lines);
    for (String line; rows.size() < Sample.ROWS && (line = lines.next()) != null; ) {
      Row row = splitter.split(line, !Lines.isComment(line));
      if (Lines.declaresFields(line)) {
        rows.add(
            splitter.split(
                line.substring(8).strip().replaceAll("\\s+", delimiter == '\t' ? "\t" : " "),
                false));
      } else if (Lines.isComment(line) && !DelimitedTable.mayBeData(row, formats)) {
        if (timed.isEmpty() && comments.size() < Sample.ROWS) {
          comments.add(
              splitter.split(
                  line.replaceFirst("(?i)^[\\s#%/]+(columns:|fields:|format:)?", ""), false));
        }
      } else if (row.filledWidth() > 0 || row.isBroken()) {
        rows.add(row);
        if (formats.holds(row, CellShape.NUMBER) && !TimeSpans.isCut(line, delimiter)) {
          timed.add(row);
        }
      }
    }
    width =
        Sample.commonest(
            (timed.isEmpty() ? rows : timed).stream().map(r -> r.cells().size()).toList(), 1);
    Boolean promised = formats.settings().header;
    header = Boolean.FALSE.equals(promised) || rows.isEmpty() ? null : findHeader(promised != null);
    named = header != null && known(header) > 0 && fits(header);
    // A line with the usual width is a bad row, not a title.
    List<Row> title =
        rows.stream()
            .takeWhile(r -> !timed.contains(r) && !r.isBroken() && r.filledWidth() < width)
            .toList();
    boolean titled = promised == null && !title.isEmpty() && !timed.isEmpty();
    start = 1 + (header != null ? header.line() : titled ? title.get(title.size() - 1).line() : 0);
    double even =
        timed.stream().filter(r -> r.line() >= start && r.cells().size() == width).count();
    agreed = even / Math.max(1, rows.stream().filter(row -> row.line() >= start).count());
  }

  /** Returns the row with most names, or else the row above the first time, or else a comment. */
  private @Nullable Row findHeader(boolean promised) {
    Row first = timed.stream().filter(this::fits).findFirst().orElse(rows.get(0));
    int above = rows.indexOf(first) - 1;
    Row unknown =
        above >= 0 && fits(rows.get(above)) && !recurs(rows.get(above))
            ? rows.get(above)
            : comments.stream()
                .filter(row -> fits(row) && 2 * known(row) >= Math.max(1, row.filledWidth()))
                .reduce((earlier, later) -> later)
                .orElse(promised || timed.isEmpty() ? first : null);
    return rows.stream()
        .limit(HEADER_ROWS)
        .filter(row -> fits(row) || row.line() <= first.line())
        .filter(row -> !formats.holds(row, CellShape.CLOCK))
        .filter(row -> !timed.contains(row) || formats.known().namesTime(row.cells()))
        .filter(row -> known(row) > (timed.contains(row) ? 1 : 0))
        .max(Comparator.comparingInt(row -> 2 * known(row) + (fits(row) ? 3 : 0)))
        .orElse(unknown);
  }

  private int known(@Nullable Row row) {
    List<String> cells = row == null ? List.of() : row.cells();
    return (int) cells.stream().limit(Limits.COLUMNS).filter(formats.known()::isKnown).count();
  }

  private boolean fits(Row row) {
    int last = timed.isEmpty() ? width : timed.get(timed.size() - 1).filledWidth();
    return row.cells().size() == width || row.filledWidth() == width || row.filledWidth() == last;
  }

  /** Returns whether a cell's value recurs in its column, which shows that the row is no header. */
  private boolean recurs(Row row) {
    return IntStream.range(0, Math.min(row.cells().size(), Limits.COLUMNS))
        .filter(i -> !row.cell(i).isEmpty())
        .anyMatch(i -> timed.stream().anyMatch(other -> other.cell(i).equals(row.cell(i))));
  }

  private void refuseDoubt() throws TraceException {
    Row first = timed.get(0);
    List<String> cells = first.cells().stream().filter(cell -> !cell.isEmpty()).toList();
    boolean numbered = IntStream.range(0, cells.size()).allMatch(i -> cells.get(i).equals("" + i));
    if (header == null && cells.size() > 1 && numbered) {
      String cause = "line " + first.line() + " may be a row, or a header that numbers the columns";
      throw new TraceException(cause, "Give --header or --no-header");
    }
    List<CellShape> usual = formats.shapes(timed.get(timed.size() - 1).cells());
    for (Row row : timed) {
      if (row.line() < start - 1 && formats.shapes(row.cells()).equals(usual)) {
        throw new TraceException(
            "line " + row.line() + " looks like a row, but is above the header",
            "Move it below line "
                + (start - 1)
                + ", or make it a comment by starting it with '# '.");
      }
    }
  }
}
