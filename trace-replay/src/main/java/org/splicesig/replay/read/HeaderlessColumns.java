package org.splicesig.replay.read;

import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.splicesig.replay.trace.Column;
import org.splicesig.replay.trace.TraceException;

/** Judges columns by their values, where there is no header. */
final class HeaderlessColumns {
  /** Fewer rows could be in order by chance. */
  private static final int CONVINCING_ROWS = 8;

  private HeaderlessColumns() {}

  /** Returns the columns of numbers that could be the time. */
  static List<Integer> times(Sample sample, List<Integer> free) {
    List<Integer> numeric = free.stream().filter(i -> sample.shape(i).mayBeTime()).toList();
    List<Integer> epochs = numeric.stream().filter(i -> isEpoch(sample, i)).toList();
    if (numeric.size() <= 1 || !epochs.isEmpty()) {
      return epochs.isEmpty() ? numeric : epochs;
    }
    List<Integer> rising = numeric.stream().filter(i -> rises(sample.column(i))).toList();
    return rising.size() == 1 && !counts(sample.column(rising.get(0))) ? rising : numeric;
  }

  static boolean isEpoch(Sample sample, int column) {
    return Unit.ofEpoch(Numbers.median(sample.column(column))) != null;
  }

  /** Takes one other column as the sender, and two as an edge list's sender and recipient. */
  static Map<Column, List<Integer>> people(
      Sample sample, List<Integer> free, int time, ReadSettings settings) throws TraceException {
    List<Integer> rest = free.stream().filter(i -> sample.shape(i) != CellShape.EMPTY).toList();
    if (rest.isEmpty() || settings.columns.keySet().stream().anyMatch(c -> c != Column.TIME)) {
      return Map.of();
    }
    if (rest.size() == 1) {
      return Map.of(Column.SENDER, rest);
    }
    // The second column could hold rooms or sizes. Recipients differ in that they also send.
    List<String> senders = sample.column(rest.get(0));
    List<String> others = sample.column(rest.get(1));
    boolean edgeList = time == 2 && sample.shape(rest.get(0)) == sample.shape(rest.get(1));
    boolean rooms = others.stream().anyMatch(id -> id.startsWith("#") || id.startsWith("!"));
    if (rest.size() == 2
        && !rooms
        && (edgeList || !Collections.disjoint(new HashSet<>(senders), others))) {
      return Map.of(Column.SENDER, rest.subList(0, 1), Column.RECIPIENT, rest.subList(1, 2));
    }
    throw new TraceException(
        "it has no header to say what these are: " + TraceWording.quote(sample.rows.get(0).cells()),
        "Give --sender, --recipient, --conversation or --size a position from 1.");
  }

  /** Returns whether values rise and most are distinct, unlike those of a sorted sender column. */
  static boolean rises(List<String> cells) {
    double[] values = cells.stream().mapToDouble(Numbers::roughly).toArray();
    return values.length >= CONVINCING_ROWS
        && 2 * new HashSet<>(cells).size() > values.length
        && IntStream.range(1, values.length).allMatch(i -> values[i] >= values[i - 1]);
  }

  /** Returns whether the cells could be row numbers. */
  private static boolean counts(List<String> cells) {
    return IntStream.range(1, cells.size())
        .allMatch(i -> Numbers.roughly(cells.get(i)) == Numbers.roughly(cells.get(i - 1)) + 1);
  }
}
