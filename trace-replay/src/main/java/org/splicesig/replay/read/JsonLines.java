package org.splicesig.replay.read;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import java.io.IOException;
import java.io.Reader;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One JSON record to a line. Each is parsed alone, so that a broken one can be skipped. */
final class JsonLines implements RowSource {
  private final Lines lines;
  private final JsonFields fields;

  JsonLines(Reader text, ColumnNames known) {
    lines = new Lines(text);
    fields = new JsonFields(known);
  }

  @Override
  public @Nullable Row next() throws IOException {
    for (String line; (line = lines.next()) != null; ) {
      if (!line.isBlank() && !Lines.isComment(line)) {
        return parse(line.strip());
      }
    }
    return null;
  }

  private Row parse(String line) throws IOException {
    String record = line.endsWith("},") ? line.substring(0, line.length() - 1) : line;
    try (JsonParser json = JsonFields.FACTORY.createParser(record)) {
      json.nextToken();
      Row row = fields.read(json, lines.number());
      return json.nextToken() == null ? row : new Row(row.line, "the line has several records");
    } catch (JsonProcessingException e) {
      return new Row(lines.number(), JsonFields.describe(e));
    }
  }

  @Override
  public List<String> names() {
    return fields.names();
  }

  @Override
  public String format() {
    return "JSON Lines";
  }
}
