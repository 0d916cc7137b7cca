package org.splicesig.replay.read;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.splicesig.replay.trace.Event.Kind;

/** Finds logins and logoffs in event columns. Any other value is a message. */
final class EventKinds {
  private static final int REMEMBERED = 100;

  private final Map<String, Kind> seen = new HashMap<>();
  boolean sawPresence;

  Kind of(Row row, List<SampledColumn> columns) {
    for (SampledColumn column : columns) {
      String cell = row.cell(column.index);
      Kind kind = seen.get(cell);
      if (kind == null) {
        boolean brief = cell.length() <= CellShape.MAX_CHARS;
        kind = brief ? of(ColumnNames.plain(cell)) : Kind.MESSAGE;
        if (brief && seen.size() < REMEMBERED) {
          seen.put(cell, kind);
        }
      }
      if (kind != Kind.MESSAGE) {
        sawPresence = true;
        return kind;
      }
    }
    return Kind.MESSAGE;
  }

  private static Kind of(String word) {
    if (word.matches("(user)?(log(in|on)|loggedin|sign(in|on)|online|connect(ed)?)")) {
      return Kind.LOGIN;
    }
    boolean off = word.matches("(user)?((log|logged|sign)(off|out)|offline|disconnect(ed)?)");
    return off ? Kind.LOGOFF : Kind.MESSAGE;
  }

  String describe() {
    return "; logins are %s; logoffs are %s; messages are %s"
        .formatted(values(Kind.LOGIN), values(Kind.LOGOFF), values(Kind.MESSAGE));
  }

  private String values(Kind kind) {
    List<String> values = seen.keySet().stream().filter(v -> seen.get(v) == kind).sorted().toList();
    return values.isEmpty() ? "absent" : TraceWording.quote(values);
  }
}
