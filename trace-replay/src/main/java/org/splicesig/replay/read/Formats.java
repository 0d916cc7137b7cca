package org.splicesig.replay.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.splicesig.replay.trace.TraceException;

/** Detects an input's format from its text, since its file name may be missing or misleading. */
final class Formats {
  /** Matches the start of JSON, but not a log line that starts with a date in brackets. */
  private static final Pattern JSON = Pattern.compile("\\{|\\[(?!\\d+[-/:]|\\p{L})");

  private Formats() {}

  static RowSource open(DecodedInput input, ReadSettings settings, ColumnNames known)
      throws IOException {
    List<String> lines =
        input
            .head()
            .lines()
            .filter(line -> !line.isBlank() && !Lines.isComment(line))
            .map(String::strip)
            .limit(2)
            .toList();
    String first = lines.isEmpty() ? "" : lines.get(0);
    if (first.matches("(?is)<(\\?xml|!doctype|html).*")) {
      throw new TraceException("it is HTML or XML", "Export the trace as CSV or JSON.");
    }
    if (settings.delimiter != null || !JSON.matcher(first).lookingAt()) {
      return new DelimitedTable(input, settings, known);
    }
    if (settings.array != null || first.startsWith("[")) {
      return new JsonDocument(input.text(), known, settings.array == null ? "" : settings.array);
    }
    // If the first line is broken, as after tail -c, the second shows whether this is JSON Lines.
    boolean more = lines.size() > 1;
    boolean lined = more && lines.get(1).matches("(?s)\\{.*}") && !first.endsWith("[");
    if (startsWithRecord(first, more, known, lined)) {
      return new JsonLines(input.text(), known);
    }
    boolean series = startsWithRecord(input.head(), false, known, false);
    return new JsonDocument(input.text(), known, series ? "" : null);
  }

  /** Returns whether the first object is a record, and not a wrapper around an array of records. */
  private static boolean startsWithRecord(
      String text, boolean more, ColumnNames known, boolean ifBroken) throws IOException {
    try (JsonParser json = JsonFields.FACTORY.createParser(text)) {
      JsonFields fields = new JsonFields(known);
      json.nextToken();
      fields.read(json, 1);
      int end = (int) json.currentLocation().getCharOffset();
      boolean followed = more || text.substring(end).stripLeading().startsWith("{");
      List<String> listed =
          fields.names().stream()
              .filter(name -> name.contains("[]."))
              .map(name -> name.substring(name.indexOf("[].") + 3))
              .toList();
      return known.namesTime(fields.names())
          ? followed || !known.namesTime(listed)
          : listed.isEmpty();
    } catch (JsonProcessingException e) {
      return ifBroken;
    }
  }
}
