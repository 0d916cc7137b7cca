package org.splicesig.cli.io;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import com.fasterxml.jackson.core.util.Separators.Spacing;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Streams one JSON object on one line of standard output, in ASCII whatever the locale. */
public final class Json {
  private Json() {}

  /** Opens the object. Until {@link #end} it is invalid JSON, so partial output is evident. */
  public static JsonGenerator begin(Shell shell) throws IOException {
    Separators spaces =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(Spacing.AFTER)
            .withObjectEntrySpacing(Spacing.AFTER)
            .withArrayValueSpacing(Spacing.AFTER)
            .withArrayEmptySeparator("");
    JsonGenerator json =
        JsonFactory.builder()
            .enable(JsonWriteFeature.ESCAPE_NON_ASCII)
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .build()
            .createGenerator(shell.out())
            .setPrettyPrinter(
                new DefaultPrettyPrinter(spaces).withObjectIndenter(null).withArrayIndenter(null));
    json.writeStartObject();
    return json;
  }

  /** Writes a field whose value is a string, a number, null, or a list of those. */
  public static void field(JsonGenerator json, String name, @Nullable Object value)
      throws IOException {
    json.writeFieldName(name);
    if (value instanceof List<?> list) {
      json.writeStartArray();
      for (Object element : list) {
        json.writeObject(element);
      }
      json.writeEndArray();
    } else {
      json.writeObject(value);
    }
  }

  public static void end(JsonGenerator json) throws IOException {
    json.writeEndObject();
    json.writeRaw('\n');
    json.close();
  }
}
