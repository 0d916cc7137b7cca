package org.splicesig.replay.read;

import java.util.Collection;
import java.util.List;
import java.util.stream.Stream;
import org.splicesig.replay.trace.TraceException;

/** Formats text for errors and the "Read as" lines, truncating long values and lists. */
final class TraceWording {
  static final int MAX_ITEMS = 12;
  private static final int MAX_CHARS = 60;

  private TraceWording() {}

  static String quote(String text) {
    return "'" + (text.length() > MAX_CHARS ? text.substring(0, MAX_CHARS) + "..." : text) + "'";
  }

  static String quote(Collection<String> texts) {
    return list(texts.stream().map(TraceWording::quote).toList());
  }

  /** Returns a flag with its value, quoted if a shell needs that. */
  static String flag(String name, String value) {
    boolean safe = value.matches("[\\w.:@][\\w.:@-]*");
    return "--" + name + " " + (safe ? value : "'" + value.replace("'", "'\\''") + "'");
  }

  /** Stops with flags to choose from. No full stop follows them, since it might be pasted too. */
  static TraceException ask(String cause, Stream<String> flags) {
    List<String> offered = flags.limit(MAX_ITEMS).toList();
    return new TraceException(cause, "Give " + String.join(" or ", offered));
  }

  static String list(Collection<String> items) {
    String more = items.size() > MAX_ITEMS ? " and " + (items.size() - MAX_ITEMS) + " more" : "";
    return String.join(", ", items.stream().limit(MAX_ITEMS).toList()) + more;
  }
}
