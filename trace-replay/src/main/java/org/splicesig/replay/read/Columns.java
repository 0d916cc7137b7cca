package org.splicesig.replay.read;

import static org.splicesig.replay.trace.Column.EVENT;
import static org.splicesig.replay.trace.Column.RECIPIENT;
import static org.splicesig.replay.trace.Column.SIZE;
import static org.splicesig.replay.trace.Column.TIME;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.splicesig.replay.trace.Column;
import org.splicesig.replay.trace.TraceException;

/**
 * Assigns columns to roles. The time may take two columns (date and time of day), the recipients
 * three (to, cc and bcc), and the event any number.
 */
final class Columns {
  /** The choice which says that no column has a role. */
  private static final String NO_COLUMN = "none";

  private final List<String> names;
  private final int width;
  private final Sample sample;
  private final ReadSettings settings;
  private final Map<Column, List<Integer>> roles = new EnumMap<>(Column.class);

  /** If {@code unfinished}, a column that the user named may be absent until a later record. */
  Columns(RowSource table, Sample sample, ReadSettings settings, boolean unfinished)
      throws TraceException {
    this.names = List.copyOf(table.names());
    this.width = Math.max(names.size(), table.width());
    this.sample = sample;
    this.settings = settings;
    for (Map.Entry<Column, String> choice : settings.columns.entrySet()) {
      Column role = choice.getKey();
      roles.put(role, chosen(role, choice.getValue(), unfinished && role != TIME));
    }
    if (!roles.containsKey(TIME)) {
      roles.put(TIME, findTime());
    }
    roles.put(TIME, withDate(of(TIME)));
    if (names.isEmpty()) {
      roles.putAll(HeaderlessColumns.people(sample, free(i -> true), first(TIME), settings));
    }
    for (Column role : Column.values()) {
      if (!roles.containsKey(role)) {
        roles.put(role, find(role));
      }
    }
  }

  List<Integer> of(Column role) {
    return roles.getOrDefault(role, List.of());
  }

  /** Returns a role's column, or -1. */
  int first(Column role) {
    return of(role).isEmpty() ? -1 : of(role).get(0);
  }

  String name(int column) {
    return column < names.size() ? names.get(column) : "";
  }

  static String word(Column role) {
    return role.name().toLowerCase(Locale.ROOT);
  }

  private List<Integer> chosen(Column role, String choice, boolean mayBeAbsent)
      throws TraceException {
    List<Integer> found = all(i -> name(i).equals(choice) && ColumnNames.position(choice) < 0);
    if (found.isEmpty()) {
      found = all(i -> i == ColumnNames.position(choice) || ColumnNames.means(choice, name(i)));
    }
    if (found.size() > 1) {
      throw ambiguous(role, found);
    }
    if (found.isEmpty() && !mayBeAbsent && (role == TIME || !choice.equals(NO_COLUMN))) {
      throw new TraceException(
          "it has no column " + TraceWording.quote(choice) + "; " + listing(),
          "Give --" + word(role) + " one of their names, or a position from 1.");
    }
    for (Map.Entry<Column, List<Integer>> other : roles.entrySet()) {
      // Only recipient and conversation may share a column, as for a mailing list or a room.
      boolean shared = other.getKey() == RECIPIENT && role == Column.CONVERSATION;
      if (!found.isEmpty() && other.getValue().equals(found) && !shared) {
        throw new TraceException(
            "--" + word(other.getKey()) + " and --" + word(role) + " both name " + labels(found),
            "Give each its own column.");
      }
    }
    return found;
  }

  private List<Integer> findTime() throws TraceException {
    List<Integer> named = free(i -> rank(TIME, i) != ColumnNames.UNKNOWN);
    List<Integer> found = named.stream().filter(i -> sample.shape(i).mayBeTime()).toList();
    if (found.isEmpty()) {
      found = named.isEmpty() ? free(i -> sample.shape(i).isDated()) : named;
    }
    // Prefer a column with both date and time to a date alone, and that to a time of day alone.
    found = best(TIME, without(CellShape.DATE, without(CellShape.CLOCK, found)));
    if (found.isEmpty()) {
      found =
          names.isEmpty()
              ? HeaderlessColumns.times(sample, free(i -> true))
              : free(
                  i ->
                      HeaderlessColumns.isEpoch(sample, i)
                          && HeaderlessColumns.rises(sample.column(i)));
    }
    if (found.size() > 1) {
      throw ambiguous(TIME, found);
    }
    if (found.isEmpty()) {
      throw new TraceException(
          "no column is plainly the time; " + listing(),
          "Name it with --time, by name or by position from 1.");
    }
    return found;
  }

  private List<Integer> without(CellShape shape, List<Integer> columns) {
    List<Integer> rest = columns.stream().filter(i -> sample.shape(i) != shape).toList();
    return rest.isEmpty() ? columns : rest;
  }

  /** If the time column has only a date or only a time of day, adds the other half's column. */
  private List<Integer> withDate(List<Integer> time) throws TraceException {
    int column = time.get(0);
    CellShape shape = sample.shape(column);
    if (shape != CellShape.DATE && shape != CellShape.CLOCK) {
      return time;
    }
    CellShape missing = shape == CellShape.DATE ? CellShape.CLOCK : CellShape.DATE;
    List<Integer> others = best(TIME, free(i -> sample.shape(i) == missing));
    if (others.size() > 1) {
      others = others.stream().filter(i -> Math.abs(i - column) == 1).toList();
      if (others.size() != 1) {
        throw new TraceException(
            "several columns could complete the time in " + labels(time),
            "Leave only one date and one time of day in the file.");
      }
    }
    if (others.isEmpty()) {
      return time;
    }
    return shape == CellShape.DATE
        ? List.of(column, others.get(0))
        : List.of(others.get(0), column);
  }

  private List<Integer> find(Column role) throws TraceException {
    // Ignore a nested field that few records have, such as an attachment's size.
    List<Integer> found =
        free(
            i ->
                rank(role, i) < ColumnNames.NESTED
                    || (rank(role, i) != ColumnNames.UNKNOWN && sample.isMostlyFilled(i)));
    if (role == EVENT) {
      return found;
    }
    if (role == SIZE) {
      found =
          found.stream()
              .filter(i -> rank(SIZE, i) % ColumnNames.NESTED < 10 || isNumber(i))
              .toList();
    }
    found = best(role, found);
    if (found.size() > 1) {
      throw ambiguous(role, found);
    }
    List<Integer> copies = free(i -> role == RECIPIENT && sample.isCopyList(name(i)));
    return Stream.concat(found.stream(), withoutNames(copies).stream()).toList();
  }

  /** Keeps {@code cc[].address} and drops {@code cc[].name}, which is the same people again. */
  private List<Integer> withoutNames(List<Integer> copies) {
    IntPredicate named = i -> ColumnNames.plain(name(i)).matches(".*names?");
    List<Integer> unnamed = copies.stream().filter(i -> !named.test(i)).toList();
    return unnamed.isEmpty() ? copies : unnamed;
  }

  private List<Integer> best(Column role, List<Integer> columns) {
    int best = columns.stream().mapToInt(i -> rank(role, i)).min().orElse(0);
    return columns.stream().filter(i -> rank(role, i) == best).toList();
  }

  private boolean isNumber(int column) {
    return sample.shape(column) == CellShape.NUMBER || sample.shape(column) == CellShape.EMPTY;
  }

  private int rank(Column role, int column) {
    return sample.rank(role, name(column));
  }

  private List<Integer> all(IntPredicate test) {
    return IntStream.range(0, width).filter(test).boxed().toList();
  }

  private List<Integer> free(IntPredicate test) {
    BitSet used = new BitSet();
    roles.values().forEach(columns -> columns.forEach(used::set));
    return all(i -> !used.get(i) && test.test(i));
  }

  private TraceException ambiguous(Column role, List<Integer> columns) {
    return new TraceException(
        "the " + word(role) + " could be any of " + labels(columns),
        "Choose with --" + word(role) + ", by name or by position from 1.");
  }

  private String listing() {
    return names.isEmpty()
        ? "it has no header, and starts " + TraceWording.quote(sample.rows.get(0).cells())
        : "its columns are " + TraceWording.quote(names);
  }

  String labels(List<Integer> columns) {
    return TraceWording.list(columns.stream().map(this::label).toList());
  }

  private String label(int column) {
    String name = name(column);
    return name.isEmpty() || names.indexOf(name) != names.lastIndexOf(name)
        ? "column " + (column + 1)
        : TraceWording.quote(name);
  }

  /** Describes every role but the time and the event, and the columns left over. */
  List<String> facts(boolean eventsUsed) {
    List<String> facts = new ArrayList<>();
    for (Column role : List.of(Column.SENDER, RECIPIENT, Column.CONVERSATION, SIZE)) {
      boolean guessed = names.isEmpty() && !settings.columns.containsKey(role);
      String how = guessed ? ", assumed from its place; --" + word(role) + " changes it" : "";
      facts.add(word(role) + ": " + (of(role).isEmpty() ? "none" : labels(of(role)) + how));
    }
    List<Integer> unused = new ArrayList<>(free(i -> true));
    if (!eventsUsed) {
      unused.addAll(of(EVENT));
    }
    if (!unused.isEmpty()) {
      String advice = first(Column.SENDER) < 0 ? "; if one is the sender, give --sender" : "";
      facts.add("not used: " + labels(unused) + advice);
    }
    return facts;
  }
}
