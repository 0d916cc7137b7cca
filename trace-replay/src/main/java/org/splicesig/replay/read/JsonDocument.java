package org.splicesig.replay.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonStreamContext;
import com.fasterxml.jackson.core.JsonToken;
import java.io.IOException;
import java.io.Reader;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.TraceException;

/**
 * Streams the records of a JSON array. Unless the user names the array, exactly one array must have
 * a time in its first record, and that array is read.
 */
final class JsonDocument implements RowSource {
  private static final int MAX_LISTED = 20;

  private final JsonParser json;
  private final ColumnNames known;
  private final boolean named;
  private final Set<String> others = new LinkedHashSet<>();
  private JsonFields fields;
  private @Nullable String array;
  private boolean inside;
  private boolean found;

  /** An {@code array} path of "" means the top level: an array, or a series of records. */
  JsonDocument(Reader text, ColumnNames known, @Nullable String array) throws IOException {
    this.json = JsonFields.FACTORY.createParser(text);
    this.known = known;
    this.array = array;
    named = array != null;
    fields = new JsonFields(known);
  }

  @Override
  public @Nullable Row next() throws IOException {
    try {
      for (JsonToken token; (token = json.nextToken()) != null; ) {
        Row row = step(token);
        if (row != null) {
          found = true;
          return row;
        }
      }
    } catch (JsonProcessingException e) {
      throw new TraceException(
          "line " + json.currentLocation().getLineNr() + ": " + JsonFields.describe(e),
          "Correct the file, or export it again.");
    }
    if (!found && !others.isEmpty()) {
      throw new TraceException(
          (named ? "it has no records in " + TraceWording.quote("" + array) : "no array has times")
              + "; its arrays of records are "
              + TraceWording.quote(others),
          "Name the array with --array, and its time with --time.");
    }
    return null;
  }

  private @Nullable Row step(JsonToken token) throws IOException {
    if (inside) {
      inside = token != JsonToken.END_ARRAY;
      return inside ? read(fields) : null;
    }
    if (token == JsonToken.START_OBJECT && "".equals(array)) {
      return read(fields);
    }
    if (token != JsonToken.START_ARRAY) {
      return null;
    }
    String path = path(json.getParsingContext());
    inside = path.equals(array);
    if (inside || (array != null && named && array.startsWith(path.isEmpty() ? "" : path + "."))) {
      return null;
    }
    return probe(path);
  }

  /** Selects the array and returns its first record if that has a time, or else skips it. */
  private @Nullable Row probe(String path) throws IOException {
    JsonToken token = json.nextToken();
    if (token == JsonToken.START_OBJECT) {
      JsonFields tried = new JsonFields(known);
      Row first = read(tried);
      if (!named && known.namesTime(tried.names())) {
        if (array != null) {
          throw new TraceException(
              "both "
                  + TraceWording.quote(array)
                  + " and "
                  + TraceWording.quote(path)
                  + " hold timed records",
              "Choose one with --array.");
        }
        array = path;
        fields = tried;
        inside = true;
        return first;
      }
      if (others.size() < MAX_LISTED) {
        others.add(path);
      }
    }
    for (; token != JsonToken.END_ARRAY; token = json.nextToken()) {
      json.skipChildren();
    }
    return null;
  }

  private Row read(JsonFields into) throws IOException {
    return into.read(json, json.currentTokenLocation().getLineNr());
  }

  private static String path(JsonStreamContext context) {
    if (context.inRoot()) {
      return "";
    }
    String outer = path(context.getParent());
    return context.inArray()
        ? outer
        : (outer.isEmpty() ? "" : outer + ".") + context.getCurrentName();
  }

  @Override
  public List<String> names() {
    return fields.names();
  }

  @Override
  public String format() {
    return array == null || array.isEmpty()
        ? "JSON, records at the top level"
        : "JSON, records in " + TraceWording.quote(array);
  }
}
