package org.splicesig.replay.read;

import java.io.IOException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** One record to a line, which names its fields: JSON Lines, logfmt, or a pattern's groups. */
final class LineRecords extends RowSource {
  private static final Pattern PAIR =
      Pattern.compile("\\G\\s*+([^\\s=\"#]++)(?:=(?:\"((?:[^\"\\\\]|\\\\.)*+)\"|(\\S*+)))?\\s*+");

  private final String format;
  private final Lines lines;
  private final FieldTable fields;
  private final Parser parser;

  /** Puts a line's fields in a row that has been started, and ends it. */
  interface Parser {
    Row parse(String line, FieldTable fields, long number) throws IOException;
  }

  LineRecords(String format, DecodedInput input, ColumnNames known, Parser parser) {
    this.format = format;
    this.parser = parser;
    lines = new Lines(input.text());
    fields = new FieldTable(known);
    names = fields.names;
  }

  @Override
  @Nullable Row next() throws IOException {
    for (String line; (line = lines.next()) != null; ) {
      fields.startRow();
      Row row = line.isBlank() ? null : parser.parse(line, fields, lines.number());
      if (row != null && !(row.isBroken() && Lines.isComment(line))) {
        return row;
      }
    }
    return null;
  }

  static Row logfmt(String line, FieldTable fields, long number) throws IOException {
    int end = 0;
    for (Matcher pair = PAIR.matcher(line); pair.find(); end = pair.end()) {
      String value = pair.group(pair.start(2) < 0 ? 3 : 2);
      fields.put(pair.group(1), value == null ? "" : value);
    }
    return end == line.length() ? fields.endRow(number) : Row.broken(number, "it is not logfmt");
  }

  @Override
  String format() {
    return format;
  }
}
