package org.splicesig.replay.report;

import java.io.IOException;
import java.math.BigDecimal;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.commons.csv.CSVFormat;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.Wording;

/** Results for a spreadsheet. */
final class CsvReport {
  /**
   * Matches where a formula could start, with an ASCII or full-width sign. That includes after a
   * comma or semicolon, where a spreadsheet that expects another delimiter may start a cell.
   */
  private static final Pattern FORMULA =
      Pattern.compile("(?:^|(?<=[,;]))(?=[\\h\"]*+[-=+@\\uff0d\\uff1d\\uff0b\\uff20])");

  private CsvReport() {}

  /** Prints a row for each mode, followed by what the modes share, so that rows stand alone. */
  static <M, W> String of(Schema<M> modeSchema, List<M> modes, Schema<W> wholeSchema, W whole) {
    StringBuilder out = new StringBuilder();
    try {
      CSVFormat.RFC4180.printRecord(
          out, Stream.concat(names(modeSchema), names(wholeSchema)).toArray());
      for (M mode : modes) {
        CSVFormat.RFC4180.printRecord(
            out, Stream.concat(cells(modeSchema, mode), cells(wholeSchema, whole)).toArray());
      }
    } catch (IOException e) {
      throw new AssertionError("a StringBuilder cannot fail", e);
    }
    return out.toString();
  }

  private static Stream<String> names(Schema<?> schema) {
    return schema.columns().stream().map(column -> column.name());
  }

  private static <T> Stream<String> cells(Schema<T> schema, T from) {
    return schema.columns().stream().map(column -> cell(column.cell().get(from)));
  }

  private static String cell(@Nullable Object value) {
    if (value instanceof BigDecimal number) {
      return number.toPlainString();
    }
    return value == null
        ? ""
        : FORMULA.matcher(Wording.printable(value.toString())).replaceAll("'");
  }
}
