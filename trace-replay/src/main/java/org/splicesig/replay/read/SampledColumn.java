package org.splicesig.replay.read;

import java.util.Collections;
import java.util.EnumMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.function.DoublePredicate;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.splicesig.replay.trace.Column;

/** A column's name, which may be empty, and its filled cells in an input's first rows. */
final class SampledColumn {
  /** Fewer rows could be in order by chance. */
  private static final int CONVINCING_ROWS = 8;

  /** A truth value, a place in source code, or a program and its version. */
  private static final Pattern NOT_AN_ID =
      Pattern.compile(
          "(?i)true|false|[^@]*\\.(go|java|py|[jt]s|rs|rb|c|cpp|php):\\d+|[\\w-]+/\\d+\\.\\d.*");

  final int index;
  final String name;
  final List<String> cells;
  final int distinct;
  final double filledShare;
  final CellShape shape;
  final boolean holdsIds;

  /** Whether a logger adds this column to every record, as it does the level. */
  final boolean isLoggers;

  /** The value for a flag: the name if that is unique and can be pasted, or else the position. */
  final String choice;

  private final Map<Column, ColumnNames.Match> matches = new EnumMap<>(Column.class);

  SampledColumn(int index, List<String> names, List<Row> rows, Formats formats) {
    this.index = index;
    name = names.isEmpty() ? "" : names.get(index);
    cells = rows.stream().map(row -> row.cell(index)).filter(c -> !Ids.isMissing(c)).toList();
    distinct = new HashSet<>(cells).size();
    filledShare = (double) cells.size() / rows.size();
    shape = Sample.commonest(formats.shapes(cells), CellShape.EMPTY);
    long others = cells.stream().filter(NOT_AN_ID.asMatchPredicate()).count();
    holdsIds = !shape.atLeast(CellShape.CLOCK) && 2 * others <= cells.size();
    isLoggers = distinct > 0 && name.matches("(?i)(.*[._@])?(log|level(name)?|severity|logger.*)");
    boolean usable =
        Collections.frequency(names, name) == 1 && name.matches("[^-\\d\\pC]\\PC{0,80}");
    choice = usable ? name : "" + (index + 1);
  }

  static String labels(List<SampledColumn> columns) {
    return TraceWording.list(columns.stream().map(SampledColumn::label).toList());
  }

  private String label() {
    String quoted = TraceWording.quote(name);
    return choice.equals(name) ? quoted : "column " + choice + (name.isEmpty() ? "" : " " + quoted);
  }

  /** Matches the name without {@code record}, the path of the object that is the message. */
  ColumnNames.Match match(Column role, String record) {
    String own = name.startsWith(record) ? name.substring(record.length()) : name;
    return matches.computeIfAbsent(role, absent -> ColumnNames.match(role, own));
  }

  /** Returns whether the cells are ids, and too short to be what the messages say. */
  boolean mayHoldPeople() {
    return holdsIds
        && 2 * cells.stream().filter(c -> c.matches("(\\S++ ){4}.*")).count() < cells.size();
  }

  boolean sharesIdsWith(SampledColumn other) {
    return !Collections.disjoint(new HashSet<>(cells), other.cells) && !cells.equals(other.cells);
  }

  boolean holdsUnixTimes() {
    return 2 * cells.stream().filter(c -> Unit.ofEpoch(Numbers.roughly(c)) != null).count()
        > cells.size();
  }

  /** Tests the difference between each number and the next. */
  boolean allSteps(DoublePredicate test) {
    double[] values = cells.stream().mapToDouble(Numbers::roughly).toArray();
    return IntStream.range(1, values.length).allMatch(i -> test.test(values[i] - values[i - 1]));
  }

  /** Returns whether values rise and most are distinct, unlike those of a sorted sender column. */
  boolean rises() {
    return cells.size() >= CONVINCING_ROWS && 2 * distinct > cells.size() && allSteps(s -> s >= 0);
  }
}
