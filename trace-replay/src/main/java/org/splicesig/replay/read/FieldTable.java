package org.splicesig.replay.read;

import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.splicesig.replay.trace.TraceException;

/** Makes rows of records that name their fields, adding a column for each new name. */
final class FieldTable {
  /** Past this many columns only recognised names are kept, as ids may be used as keys. */
  private static final int ANY_COLUMNS = 200;

  private static final int REMEMBERED_NAMES = 10_000;

  /** The column is -1 if the field is ignored. Only a useful field keeps all of a list. */
  private record Field(int column, boolean useful) {}

  final List<String> names = new ArrayList<>();
  private final ColumnNames known;
  private final Map<String, Field> fields = new HashMap<>();
  private final Map<Integer, StringBuilder> lists = new HashMap<>();
  private List<String> cells = new ArrayList<>();

  FieldTable(ColumnNames known) {
    this.known = known;
  }

  void startRow() {
    cells = new ArrayList<>(Collections.nCopies(names.size(), ""));
    lists.clear();
  }

  /** Adds a value to a field, and returns false if the field's list is now too long. */
  boolean put(String name, String value) throws TraceException {
    Field field = fields.get(name);
    field = field != null ? field : register(name);
    if (field.column >= 0 && cells.get(field.column).isEmpty()) {
      cells.set(field.column, value.strip());
    } else if (field.column >= 0 && field.useful) {
      StringBuilder list =
          lists.computeIfAbsent(field.column, c -> new StringBuilder(cells.get(c)));
      return list.append(Row.NEXT_VALUE).append(value).length() <= Limits.ROW_CHARS;
    }
    return true;
  }

  private Field register(String name) throws TraceException {
    boolean chosen = known.isChosen(name, names.size());
    boolean useful = chosen || known.isKnown(name);
    boolean shallow = name.indexOf('.') == name.lastIndexOf('.');
    boolean kept = names.size() < ANY_COLUMNS || chosen || (useful && shallow);
    Field field = new Field(kept ? names.size() : -1, useful);
    if (kept) {
      names.add(name);
      cells.add("");
      Limits.refusePast(Limits.COLUMNS, names.size(), "field", "Leave out those not needed.");
    }
    if (kept || fields.size() < REMEMBERED_NAMES) {
      fields.put(name, field);
    }
    return field;
  }

  Row endRow(long line) {
    lists.forEach((column, values) -> cells.set(column, values.toString()));
    return new Row(line, cells, "");
  }
}
