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
import java.util.Set;
import org.splicesig.internal.io.Wording;

/** Flattens JSON records into fields, whose names are paths such as {@code to[].id}. */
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

  /** Keys that give only a value's type, in MongoDB's, DynamoDB's and Avro's JSON. */
  private static final String TYPE_KEYS =
      "$oid|$date|$uuid|$numberLong|$numberInt|$numberDouble|S|N|SS|string|long|int";

  private static final Set<String> TYPES = Set.of(TYPE_KEYS.split("\\|"));

  private JsonFields() {}

  static String withoutTypes(String path) {
    return path.replaceAll("\\.(" + TYPE_KEYS.replace("$", "\\$") + ")(?=\\.|$)", "");
  }

  /** Reads the value that the parser has just begun, into a row that has been started. */
  static Row read(JsonParser json, FieldTable fields, long line) throws IOException {
    if (json.currentToken() != JsonToken.START_OBJECT) {
      json.skipChildren();
      return Row.broken(line, "a record must be a JSON object");
    }
    value(json, fields, "", false);
    return fields.endRow(line);
  }

  /** Reads a line of JSON Lines. Each is parsed alone, so that a broken one can be skipped. */
  static Row readLine(String line, FieldTable fields, long number) throws IOException {
    String text = line.strip();
    String record = text.endsWith("},") ? text.substring(0, text.length() - 1) : text;
    try (JsonParser json = FACTORY.createParser(record)) {
      json.nextToken();
      Row row = read(json, fields, number);
      return json.nextToken() == null ? row : Row.broken(number, "the line has several records");
    } catch (JsonProcessingException e) {
      return Row.broken(number, describe(e));
    }
  }

  /** Says what is wrong, without the parser's advice to programmers. */
  static String describe(JsonProcessingException e) {
    if (e instanceof StreamConstraintsException) {
      return "the JSON is past a limit: " + e.getOriginalMessage().replaceAll(", from `.*`", "");
    }
    String detail = e.getOriginalMessage().replaceAll("(?s)(: | \\((for|start) ).*", "");
    return e instanceof JsonEOFException ? "the JSON is cut short" : "not JSON: " + detail;
  }

  private static void value(JsonParser json, FieldTable fields, String path, boolean listed)
      throws IOException {
    JsonToken token = json.currentToken();
    if (path.length() > Limits.PATH || token == JsonToken.VALUE_NULL) {
      json.skipChildren();
    } else if (token == JsonToken.START_OBJECT) {
      for (String key; (key = json.nextFieldName()) != null; ) {
        json.nextToken();
        String dot = path.isEmpty() ? "" : listed ? "[]." : ".";
        value(json, fields, TYPES.contains(key) && !dot.isEmpty() ? path : path + dot + key, false);
      }
    } else if (token == JsonToken.START_ARRAY) {
      while (json.nextToken() != JsonToken.END_ARRAY) {
        value(json, fields, path, true);
      }
    } else if (!fields.put(path, json.getText())) {
      throw new StreamConstraintsException(
          "a list has over " + Wording.groupedCount(Limits.ROW_CHARS, "character"));
    }
  }
}
