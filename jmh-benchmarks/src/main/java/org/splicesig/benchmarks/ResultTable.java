package org.splicesig.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * Figures to report.
 *
 * @param note what a reader must know to read them
 * @param rows text and numbers, by column
 */
public record ResultTable(String note, List<Map<String, Object>> rows) {
  public ResultTable(String note) {
    this(note, new ArrayList<>());
  }

  /** Starts a row, and returns it to be filled in. */
  public Cells row(String column, Object value) {
    Map<String, Object> row = new LinkedHashMap<>();
    rows.add(row);
    return new Cells(row).and(column, value);
  }

  public record Cells(Map<String, Object> row) {
    @CanIgnoreReturnValue
    public Cells and(String column, Object value) {
      row.put(column, value);
      return this;
    }
  }

  public double[] column(String name) {
    return rows.stream()
        .mapToDouble(row -> ((Number) Objects.requireNonNull(row.get(name))).doubleValue())
        .toArray();
  }

  /** Returns Markdown whose columns also line up in a terminal. */
  public String markdown() {
    List<StringBuilder> lines =
        Stream.generate(() -> new StringBuilder("|")).limit(rows.size() + 2L).toList();
    for (String column : rows.get(0).keySet()) {
      List<String> cells = rows.stream().map(row -> text(row.getOrDefault(column, ""))).toList();
      int width =
          Math.max(column.length(), cells.stream().mapToInt(String::length).max().orElse(1));
      boolean numeric = rows.get(0).get(column) instanceof Number;
      String format = " %" + (numeric ? "" : "-") + width + "s |";
      lines.get(0).append(format.formatted(column));
      lines.get(1).append("-".repeat(width + 1)).append(numeric ? ":|" : "-|");
      for (int i = 0; i < cells.size(); i++) {
        lines.get(i + 2).append(format.formatted(cells.get(i)));
      }
    }
    return String.join("\n", lines) + "\n\n" + note + "\n";
  }

  /** Says in Markdown whether a figure meets its target. */
  static String against(double figure, double least) {
    return figure >= least ? "met" : "**SHORT**";
  }

  /** Formats an integer in full, and a double to three significant figures. */
  public static String text(Object value) {
    if (value instanceof Double number) {
      BigDecimal rounded = BigDecimal.valueOf(number).round(new MathContext(3));
      rounded = rounded.stripTrailingZeros();
      return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
    }
    return value instanceof Number count
        ? String.format(Locale.ROOT, "%,d", count.longValue())
        : value.toString();
  }
}
