package org.splicesig.replay.read;

import java.io.IOException;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.trace.TraceException;

/** Rows of delimited text, without its title, header, comments and empty rows. */
final class DelimitedTable extends RowSource {
  private final Formats formats;
  private final DelimitedLayout layout;
  private final Lines lines;
  private final Splitter splitter;
  private String declaration = "";
  private boolean commented;
  private boolean continued;

  DelimitedTable(DecodedInput input, Formats formats) throws IOException {
    this.formats = formats;
    layout = DelimitedLayout.of(input, formats);
    Row header = layout.header;
    names = header == null ? List.of() : header.cells().subList(0, header.filledWidth());
    width = Math.max(1, header == null ? layout.width : names.size());
    Limits.refusePast(Limits.COLUMNS, width, "column", "Give each message a row of its own.");
    lines = new Lines(input.text());
    splitter = new Splitter(layout.delimiter, lines);
  }

  /** Returns whether an apparent comment may be a row that starts with "#general" or "#N/A". */
  static boolean mayBeData(Row row, Formats formats) {
    return Ids.isSpreadsheetError(row.cell(0))
        || (row.cell(0).matches("(?s)#(?!\\w+:$)\\S.*") && formats.holds(row, CellShape.NUMBER));
  }

  @Override
  @Nullable Row next() throws IOException {
    for (String line; (line = lines.next()) != null; ) {
      if (Lines.declaresFields(line)) {
        if (!declaration.isEmpty() && !declaration.equals(line)) {
          String cause = "line " + lines.number() + " changes the fields";
          throw new TraceException(cause, "Split the file there, and name both parts.");
        }
        declaration = line;
      } else if (lines.number() >= layout.start && Lines.isComment(line) && !isData(line)) {
        commented = true;
      } else if (lines.number() >= layout.start) {
        Row row = splitter.split(line, true);
        continued |= lines.number() > row.line();
        List<String> filled = row.cells().subList(0, row.filledWidth());
        if (row.isBroken() || !(filled.isEmpty() || filled.equals(names))) {
          return row;
        }
      }
    }
    return null;
  }

  private boolean isData(String comment) throws IOException {
    Row row = splitter.split(comment, false);
    return row.isBroken()
        ? comment.matches("(?s)#\\S.*") // Its quoted cell may go on in the next line.
        : row.cells().size() >= width && mayBeData(row, formats);
  }

  @Override
  String format() {
    String word =
        Map.of(',', "comma", ';', "semicolon", '\t', "tab", ' ', "space").get(layout.delimiter);
    String separated =
        word != null ? word + "-separated" : "separated by '" + layout.delimiter + "'";
    long title = layout.start - (names.isEmpty() ? 1 : 2);
    return (width == 1 ? "one column" : separated)
        + (names.isEmpty() ? ", no header" : ", header on line " + (layout.start - 1))
        + (title > 0 ? ", " + Wording.groupedCount(title, "line") + " at the top passed over" : "")
        + (commented ? ", comment lines passed over" : "")
        + (continued ? ", some quoted cells span lines" : "");
  }
}
