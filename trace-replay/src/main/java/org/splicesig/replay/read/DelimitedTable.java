package org.splicesig.replay.read;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.trace.TraceException;

/** Rows of delimited text, without its title, header, comments and empty rows. */
final class DelimitedTable implements RowSource {
  private final ColumnNames known;
  private final DelimitedLayout layout;
  private final List<String> names;
  private final int width;
  private final long linesBeforeData;
  private final Lines lines;
  private final Splitter splitter;
  private boolean commented;
  private boolean continued;

  DelimitedTable(DecodedInput input, ReadSettings settings, ColumnNames known) throws IOException {
    this.known = known;
    layout = DelimitedLayout.of(input.head(), settings, known);
    names = layout.names();
    width = layout.width();
    if (width > Limits.COLUMNS) {
      throw new TraceException(
          "it has more than " + Wording.groupedCount(Limits.COLUMNS, "column"),
          "Give each message a row, and leave out the columns that are not needed.");
    }
    linesBeforeData = layout.linesBeforeData();
    lines = new Lines(input.text());
    splitter = new Splitter(layout.delimiter, lines);
  }

  /** Returns whether an apparent comment may be a row that starts with "#general" or "#N/A". */
  static boolean mayBeData(Row row, ColumnNames known) {
    String first = row.cell(0);
    return Ids.isSpreadsheetError(first)
        || (first.length() > 1
            && first.charAt(0) == '#'
            && !Character.isWhitespace(first.charAt(1))
            && known.holdsTime(row));
  }

  @Override
  public @Nullable Row next() throws IOException {
    for (String line; (line = lines.next()) != null; ) {
      if (lines.number() <= linesBeforeData) {
        continue;
      }
      if (Lines.isComment(line) && !isData(line)) {
        commented = true;
        continue;
      }
      Row row = splitter.split(line, true);
      continued |= lines.number() > row.line;
      if (row.fault != null || (row.filledWidth() > 0 && !repeatsHeader(row))) {
        return row;
      }
    }
    return null;
  }

  private boolean isData(String comment) throws IOException {
    Row row = splitter.split(comment, false);
    if (row.fault != null) {
      return comment.matches("(?s)#\\S.*"); // Its quoted cell may go on in the next line.
    }
    return row.width() >= width && mayBeData(row, known);
  }

  private boolean repeatsHeader(Row row) {
    for (int i = 0; i < names.size(); i++) {
      if (!row.cell(i).equals(names.get(i))) {
        return false;
      }
    }
    return !names.isEmpty();
  }

  @Override
  public List<String> names() {
    return names;
  }

  @Override
  public int width() {
    return width;
  }

  @Override
  public String format() {
    String separated =
        switch (layout.delimiter) {
          case ',' -> "comma-separated";
          case ';' -> "semicolon-separated";
          case '\t' -> "tab-separated";
          case ' ' -> "space-separated";
          default -> "separated by '" + layout.delimiter + "'";
        };
    long title = linesBeforeData - (names.isEmpty() ? 0 : 1);
    return (width == 1 ? "one column" : separated)
        + (names.isEmpty() ? ", no header" : ", header on line " + linesBeforeData)
        + (title > 0 ? ", " + Wording.groupedCount(title, "line") + " at the top passed over" : "")
        + (commented ? ", comment lines passed over" : "")
        + (continued ? ", some quoted cells span lines" : "");
  }
}
