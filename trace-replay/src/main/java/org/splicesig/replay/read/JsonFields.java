package org.splicesig.replay.read;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import com.fasterxml.jackson.core.io.JsonEOFException;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.trace.TraceException;

/** Flattens JSON records into rows, whose columns are paths such as {@code to[].id}. */
final class JsonFields {
  static final JsonFactory FACTORY =
      JsonFactory.builder()
          .enable(JsonReadFeature.ALLOW_JAVA_COMMENTS, JsonReadFeature.ALLOW_YAML_COMMENTS)
          .enable(JsonReadFeature.ALLOW_TRAILING_COMMA, JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(Limits.JSON_DEPTH)
                  .maxStringLength(Limits.ROW_CHARS)
                  .build())
          .build();

  /** Past this many columns only recognised names are kept, as ids may be used as keys. */
  private static final int ANY_COLUMNS = 200;

  private static final int CACHED_FIELDS = 10_000;
  private static final int MAX_PATH = 200;

  private final ColumnNames known;
  private final List<String> names = new ArrayList<>();
  private final Map<String, Integer> columns = new HashMap<>();
  private final Field root = new Field("");
  private final Map<Integer, StringBuilder> lists = new HashMap<>();
  private @Nullable String[] cells = new String[0];
  private int cached;

  JsonFields(ColumnNames known) {
    this.known = known;
  }

  List<String> names() {
    return names;
  }

  /** Reads the value that the parser has just begun. */
  Row read(JsonParser json, long line) throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      json.skipChildren();
      return new Row(line, "a record must be a JSON object");
    }
    cells = new String[names.size()];
    lists.clear();
    value(json, root, false);
    lists.forEach((column, values) -> cells[column] = values.toString());
    return new Row(line, cells);
  }

  /** Says what is wrong, without the parser's advice to programmers. */
  static String describe(JsonProcessingException e) {
    if (e instanceof StreamConstraintsException) {
      return "the JSON is past a limit: " + e.getOriginalMessage().replaceAll(", from `.*`", "");
    }
    String detail = e.getOriginalMessage().replaceAll("(?s)(: | \\((for|start) ).*", "");
    return e instanceof JsonEOFException ? "the JSON is cut short" : "not JSON: " + detail;
  }

  private void value(JsonParser json, Field field, boolean listed) throws IOException {
    switch (json.currentToken()) {
      case START_OBJECT -> {
        for (String name; (name = json.nextFieldName()) != null; ) {
          json.nextToken();
          Field child = field.child(name, listed);
          if (child.path.length() > MAX_PATH) {
            json.skipChildren();
          } else {
            value(json, child, false);
          }
        }
      }
      case START_ARRAY -> {
        while (json.nextToken() != JsonToken.END_ARRAY) {
          value(json, field, true);
        }
      }
      case VALUE_NULL -> {}
      default -> scalar(json, field);
    }
  }

  private void scalar(JsonParser json, Field field) throws IOException {
    if (!field.seen) {
      register(field);
    }
    int column = field.column;
    if (column < 0) {
      return;
    }
    if (column >= cells.length) {
      cells = Arrays.copyOf(cells, names.size());
    }
    String first = cells[column];
    if (first == null) {
      cells[column] = json.getText().strip();
    } else if (field.wanted) {
      StringBuilder list = lists.computeIfAbsent(column, c -> new StringBuilder(first));
      if (list.append(Row.NEXT_VALUE).append(json.getText()).length() > Limits.ROW_CHARS) {
        throw new StreamConstraintsException(
            "a list has over " + Wording.groupedCount(Limits.ROW_CHARS, "character"));
      }
    }
  }

  private void register(Field field) throws TraceException {
    field.seen = true;
    field.wanted = known.isKnown(field.path) || known.isChosen(names.size());
    boolean shallow = field.path.indexOf('.') == field.path.lastIndexOf('.');
    if (names.size() < ANY_COLUMNS || (field.wanted && shallow) || known.isChosen(field.path)) {
      if (columns.putIfAbsent(field.path, names.size()) == null) {
        names.add(field.path);
      }
      if (names.size() > Limits.COLUMNS) {
        throw new TraceException(
            "its records have more than " + Wording.groupedCount(Limits.COLUMNS, "field"),
            "Leave out those that are not needed, for example with jq.");
      }
    }
    field.column = columns.getOrDefault(field.path, -1);
  }

  private final class Field {
    final String path;
    final Map<String, Field> members = new HashMap<>();
    final Map<String, Field> listedMembers = new HashMap<>();
    boolean seen;
    boolean wanted;
    int column;

    Field(String path) {
      this.path = path;
    }

    Field child(String name, boolean listed) {
      Map<String, Field> children = listed ? listedMembers : members;
      Field child = children.get(name);
      if (child == null) {
        child = new Field(path.isEmpty() ? name : path + (listed ? "[]." : ".") + name);
        if (cached < CACHED_FIELDS && child.path.length() <= MAX_PATH) {
          cached++;
          children.put(name, child);
        }
      }
      return child;
    }
  }
}
