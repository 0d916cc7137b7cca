package org.splicesig.replay.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.TraceException;

/** Detects an input's format from its text, since its file name may be missing or misleading. */
record Formats(ReadSettings settings, ColumnNames known, @Nullable TimePattern times) {
  /** Matches the start of JSON, but not a log line that starts with a time in brackets. */
  private static final Pattern JSON = Pattern.compile("\\{|\\[\\s*([\\[\\]{\"/]|$)");

  private static final Pattern LOGFMT = Pattern.compile("[\\w.@/-]++=.*?\\s[\\w.@/-]++=");

  RowSource open(DecodedInput input) throws IOException {
    List<String> lines = input.lines().stream().map(String::strip).limit(2).toList();
    String first = lines.isEmpty() ? "" : lines.get(0);
    if (settings.pattern != null) {
      return new LineRecords("--pattern", input, known, new LinePattern(settings.pattern));
    } else if (first.matches("(?is)<(\\?xml|!doctype|html).*")) {
      throw new TraceException("it is HTML or XML", "Export the trace as CSV or JSON.");
    }
    LinePattern access = new LinePattern(LinePattern.ACCESS_LOG);
    boolean guess = settings.delimiter == null;
    if (guess && lines.stream().anyMatch(access::matches)) {
      return new LineRecords("access log", input, known, access);
    } else if (guess && LOGFMT.matcher(first).lookingAt()) {
      return new LineRecords("logfmt", input, known, LineRecords::logfmt);
    } else if (!guess || !JSON.matcher(first).lookingAt()) {
      return new DelimitedTable(input, this);
    } else if (settings.array != null || first.startsWith("[")) {
      return new JsonDocument(input.text(), known, settings.array == null ? "" : settings.array);
    }
    // If the first line is broken, as after tail -c, the second shows whether this is JSON Lines.
    boolean more = lines.size() > 1;
    boolean lined = more && lines.get(1).matches("(?s)\\{.*}") && !first.endsWith("[");
    if (startsWithRecord(first, more, lined)) {
      return new LineRecords("JSON Lines", input, known, JsonFields::readLine);
    }
    boolean series = startsWithRecord(input.head(), false, false);
    return new JsonDocument(input.text(), known, series ? "" : null);
  }

  /** Returns the shapes of the first cells, which are enough to judge the rest by. */
  List<CellShape> shapes(List<String> cells) {
    return cells.stream().limit(100).map(this::shape).toList();
  }

  boolean holds(Row row, CellShape atLeast) {
    return row.cells().stream().anyMatch(cell -> shape(cell).atLeast(atLeast));
  }

  private CellShape shape(String cell) {
    return times != null && times.parse(cell) != null ? CellShape.INSTANT : CellShape.of(cell);
  }

  /** Returns whether the first object is a record, and not a wrapper around an array of records. */
  private boolean startsWithRecord(String text, boolean more, boolean ifBroken) throws IOException {
    try (JsonParser json = JsonFields.FACTORY.createParser(text)) {
      FieldTable fields = new FieldTable(known);
      json.nextToken();
      JsonFields.read(json, fields, 1);
      int end = (int) json.currentLocation().getCharOffset();
      boolean followed = more || text.substring(end).stripLeading().startsWith("{");
      boolean timed = known.namesTime(fields.names);
      return known.timedLists(fields.names).isEmpty()
          ? followed || timed || fields.names.stream().noneMatch(n -> n.contains("[]"))
          : followed && timed;
    } catch (JsonProcessingException e) {
      return ifBroken;
    }
  }
}
