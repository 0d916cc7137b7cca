package org.splicesig.replay.read;

import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** An input's first rows, from which the meaning of its columns is judged. */
final class Sample {
  private static final int ROWS = 1_000;
  private static final int SHAPED_ROWS = 100;

  final List<Row> rows = new ArrayList<>();
  private final Names known;
  private final Map<Integer, Shape> shapes = new HashMap<>();

  Sample(Table table, Names known) throws IOException {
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

  /** Returns the commonest shape of a column's filled cells. */
  Shape shape(int column) {
    return shapes.computeIfAbsent(
        column,
        c -> Shape.commonest(column(c).stream().limit(SHAPED_ROWS).map(known::shape).toList()));
  }
}
