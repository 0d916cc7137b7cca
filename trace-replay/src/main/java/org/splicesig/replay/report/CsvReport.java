package org.splicesig.replay.report;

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
    StringBuilder out = new StringBuilder(row(names(modeSchema), names(wholeSchema)));
    for (M mode : modes) {
      out.append(row(cells(modeSchema, mode), cells(wholeSchema, whole)));
    }
    return out.toString();
  }

  private static String row(Stream<String> own, Stream<String> shared) {
    return CSVFormat.RFC4180.format(Stream.concat(own, shared).toArray()) + "\r\n";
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
