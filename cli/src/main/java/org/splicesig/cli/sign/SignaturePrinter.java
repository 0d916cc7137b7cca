package org.splicesig.cli.sign;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.Base64LineWriter;
import org.splicesig.cli.io.CompanionKind;
import org.splicesig.cli.io.FileErrors;
import org.splicesig.cli.io.Input;
import org.splicesig.cli.io.Json;
import org.splicesig.cli.io.Shell;

/** Streams signatures, bundles or receipts to standard output, as lines of base64 or as JSON. */
final class SignaturePrinter {
  private final OutputStream out;
  private final CompanionKind kind;
  private final String noun;
  private final @Nullable JsonGenerator json;
  private final Base64LineWriter text;
  private long count;

  SignaturePrinter(Shell shell, CompanionKind kind, boolean asJson) throws IOException {
    this(shell, kind, kind.noun(), asJson);
  }

  /** In JSON, each result is called a {@code noun}. */
  SignaturePrinter(Shell shell, CompanionKind kind, String noun, boolean asJson)
      throws IOException {
    this.kind = kind;
    this.noun = noun;
    out = shell.out();
    text = new Base64LineWriter(out);
    json = asJson ? Json.begin(shell) : null;
    if (json != null) {
      json.writeArrayFieldStart(noun + "s");
    }
  }

  void bundle(byte[] bundle, int lines) throws IOException {
    if (json == null) {
      text.write(bundle);
    } else {
      json.writeStartObject();
      json.writeNumberField("first_line", count + 1);
      json.writeNumberField("last_line", count + lines);
      endEntry(json, bundle);
    }
    count += lines;
  }

  void line(byte[] signature) throws IOException {
    count++;
    if (json == null) {
      text.write(signature);
    } else {
      json.writeStartObject();
      json.writeNumberField("line", count);
      endEntry(json, signature);
    }
  }

  /** Without JSON, only standard input's signature is printed: the others are in their files. */
  void file(String name, byte[] signature) throws IOException {
    count++;
    if (json != null) {
      json.writeStartObject();
      json.writeStringField("file", name);
      endEntry(json, signature);
    } else if (name.equals(Input.STDIN)) {
      text.write(signature);
    }
  }

  private void endEntry(JsonGenerator json, byte[] signature) throws IOException {
    json.writeBinaryField(noun, signature);
    json.writeEndObject();
  }

  /**
   * Shows the results so far. With none it prints nothing, since the input may yet fail to open.
   */
  void flushResults() throws IOException {
    if (count > 0) {
      Flushable outermost = json != null ? json : out;
      outermost.flush();
    }
  }

  void finish(FileErrors errors) throws IOException {
    if (json != null) {
      json.writeEndArray();
      json.writeNumberField(kind.verb(), count);
      errors.write(json);
      Json.end(json);
    }
  }
}
