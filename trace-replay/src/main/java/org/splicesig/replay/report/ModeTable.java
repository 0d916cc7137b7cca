package org.splicesig.replay.report;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToLongFunction;

/**
 * Figures with one column for each mode, for a terminal or a page.
 *
 * @param title what the figures are
 * @param columns the modes' names
 * @param rows the figures; with none, there is nothing to show
 * @param notes sentences that go below
 */
record ModeTable(String title, List<String> columns, List<Row> rows, List<String> notes) {
  /** One figure, in each mode. */
  record Row(String label, List<String> cells) {}

  /** Collects rows from one item for each mode. */
  static final class Builder<T> {
    private final List<T> items;
    private final List<String> columns;
    private final List<Row> rows = new ArrayList<>();

    Builder(List<T> items, Function<T, String> heading) {
      this.items = items;
      this.columns = items.stream().map(heading).toList();
    }

    /** Adds a row, unless no mode has the figure. */
    Builder<T> row(String label, Function<T, String> cell) {
      List<String> cells = items.stream().map(cell).toList();
      if (!cells.stream().allMatch(ReportWording.NONE::equals)) {
        rows.add(new Row(label, cells));
      }
      return this;
    }

    Builder<T> count(String label, ToLongFunction<T> cell) {
      return row(label, item -> ReportWording.count(cell.applyAsLong(item)));
    }

    /** Adds a count, unless it is zero in every mode. */
    Builder<T> countIfAny(String label, ToLongFunction<T> cell) {
      return items.stream().mapToLong(cell).anyMatch(n -> n != 0) ? count(label, cell) : this;
    }

    ModeTable build(String title, List<String> notes) {
      return new ModeTable(title, columns, List.copyOf(rows), notes);
    }
  }
}
