package org.splicesig.replay.read;

import java.util.Collection;
import java.util.stream.Collectors;

/** Formats text for errors and the "Read as" lines, truncating long values and lists. */
final class TraceWording {
  private static final int MAX_CHARS = 60;
  private static final int MAX_ITEMS = 12;

  private TraceWording() {}

  static String quote(String text) {
    return "'" + (text.length() > MAX_CHARS ? text.substring(0, MAX_CHARS) + "..." : text) + "'";
  }

  static String quote(Collection<String> texts) {
    return list(texts.stream().map(TraceWording::quote).toList());
  }

  static String list(Collection<String> items) {
    String shown = items.stream().limit(MAX_ITEMS).collect(Collectors.joining(", "));
    return items.size() > MAX_ITEMS
        ? shown + " and " + (items.size() - MAX_ITEMS) + " more"
        : shown;
  }
}
