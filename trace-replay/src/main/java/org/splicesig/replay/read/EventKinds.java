package org.splicesig.replay.read;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import org.splicesig.replay.trace.Event.Kind;

/** Finds logins and logoffs in event columns. Any other value is a message. */
final class EventKinds {
  private static final int REMEMBERED = 100;

  private final Map<String, Kind> seen = new HashMap<>();
  private boolean presence;

  Kind of(Row row, List<Integer> columns) {
    for (int column : columns) {
      String cell = row.cell(column);
      Kind kind = seen.get(cell);
      if (kind == null) {
        kind = cell.length() > CellShape.MAX_CHARS ? Kind.MESSAGE : of(ColumnNames.plain(cell));
        if (seen.size() < REMEMBERED && cell.length() <= CellShape.MAX_CHARS) {
          seen.put(cell, kind);
        }
      }
      if (kind != Kind.MESSAGE) {
        presence = true;
        return kind;
      }
    }
    return Kind.MESSAGE;
  }

  private static Kind of(String word) {
    return switch (word.startsWith("user") ? word.substring(4) : word) {
      case "login", "logon", "loggedin", "signin", "signon", "online", "connect", "connected" ->
          Kind.LOGIN;
      case "logoff",
          "logout",
          "loggedout",
          "loggedoff",
          "signout",
          "signoff",
          "offline",
          "disconnect",
          "disconnected" ->
          Kind.LOGOFF;
      default -> Kind.MESSAGE;
    };
  }

  /** Returns whether any row was a login or logoff. */
  boolean sawPresence() {
    return presence;
  }

  String describe() {
    return "logins are %s; logoffs are %s; messages are %s"
        .formatted(values(Kind.LOGIN), values(Kind.LOGOFF), values(Kind.MESSAGE));
  }

  private String values(Kind kind) {
    TreeSet<String> values = new TreeSet<>(seen.keySet());
    values.removeIf(value -> seen.get(value) != kind);
    return values.isEmpty() ? "absent" : TraceWording.quote(values);
  }
}
