package org.splicesig.replay.read;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.splicesig.replay.trace.Column;
import org.splicesig.replay.trace.TraceException;

/** An input's first rows, from which the meaning of its columns is judged. */
final class Sample {
  static final int ROWS = 1_000;
  private static final String HEADERLESS =
      "it has no header, so --recipient, --conversation and the rest take positions in ";

  final RowSource table;
  final Formats formats;
  final List<Row> rows = new ArrayList<>();
  private final List<SampledColumn> columns = new ArrayList<>();

  Sample(RowSource table, Formats formats) throws IOException {
    this.table = table;
    this.formats = formats;
    long room = 4 * Limits.ROW_CHARS;
    for (Row row; rows.size() < ROWS && room > 0 && (row = table.next()) != null; ) {
      rows.add(row);
      room -= row.cells().stream().mapToLong(cell -> cell.length() + 4L).sum();
    }
  }

  /** Returns the commonest of some values, and of several the greatest. */
  static <T extends Comparable<T>> T commonest(List<T> values, T ifNone) {
    Comparator<T> byCount = Comparator.comparingInt(value -> Collections.frequency(values, value));
    return values.stream().distinct().max(byCount.thenComparing(value -> value)).orElse(ifNone);
  }

  /** Returns the columns that pass a test, with any that records have gained since. */
  List<SampledColumn> columns(Predicate<SampledColumn> test) {
    while (columns.size() < Math.max(table.names.size(), table.width)) {
      columns.add(new SampledColumn(columns.size(), table.names, rows, formats));
    }
    return columns.stream().filter(test).toList();
  }

  boolean isHeaded() {
    return !table.names.isEmpty();
  }

  String listing() {
    String start = isHeaded() ? "its columns are " : HEADERLESS;
    return start + TraceWording.quote(isHeaded() ? table.names : rows.get(0).cells());
  }

  /** Stops with a flag for each column that could have a role, and one for no column. */
  TraceException ask(Column role, List<SampledColumn> offered) {
    String word = Columns.word(role);
    Stream<String> choices = offered.stream().limit(TraceWording.MAX_ITEMS - 1).map(c -> c.choice);
    String none = role != Column.TIME ? "none" : offered.isEmpty() ? "COLUMN" : "";
    String could = offered.isEmpty() ? "" : ", but it could be " + SampledColumn.labels(offered);
    return TraceWording.ask(
        "no column is plainly the " + word + could + "; " + listing(),
        Stream.concat(choices, Stream.of(none).filter(choice -> !choice.isEmpty()))
            .map(choice -> TraceWording.flag(word, choice)));
  }
}
