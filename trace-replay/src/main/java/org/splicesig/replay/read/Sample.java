package org.splicesig.replay.read;

import java.io.IOException;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.splicesig.replay.trace.Column;

/** An input's first rows, from which the meaning of its columns is judged. */
final class Sample {
  private static final int ROWS = 1_000;
  private static final int SHAPED_ROWS = 100;

  final List<Row> rows = new ArrayList<>();
  private final ColumnNames known;
  private final Map<Integer, CellShape> shapes = new HashMap<>();

  // Cached, because the columns' roles are worked out again whenever a new JSON field appears.
  private final Map<Column, Map<String, Integer>> ranks = new EnumMap<>(Column.class);
  private final Map<String, Boolean> copyLists = new HashMap<>();
  private final Map<Integer, Boolean> mostlyFilled = new HashMap<>();

  Sample(RowSource table, ColumnNames known) throws IOException {
    this.known = known;
    long weight = 0;
    for (Row row; rows.size() < ROWS && weight < 4 * Limits.ROW_CHARS; ) {
      if ((row = table.next()) == null) {
        break;
      }
      rows.add(row);
      weight += row.cells().stream().mapToLong(cell -> cell.length() + 4L).sum();
    }
  }

  /** Returns a column's filled cells. */
  List<String> column(int column) {
    return rows.stream().map(row -> row.cell(column)).filter(cell -> !cell.isEmpty()).toList();
  }

  /** Returns {@link ColumnNames#rank}, cached. */
  int rank(Column role, String name) {
    return ranks
        .computeIfAbsent(role, absent -> new HashMap<>())
        .computeIfAbsent(name, absent -> ColumnNames.rank(role, name));
  }

  boolean isCopyList(String name) {
    return copyLists.computeIfAbsent(name, ColumnNames::isCopyList);
  }

  boolean isMostlyFilled(int column) {
    return mostlyFilled.computeIfAbsent(column, c -> 10 * column(c).size() >= 9 * rows.size());
  }

  /** Returns the commonest shape of a column's filled cells. */
  CellShape shape(int column) {
    return shapes.computeIfAbsent(
        column,
        c -> CellShape.commonest(column(c).stream().limit(SHAPED_ROWS).map(known::shape).toList()));
  }
}
