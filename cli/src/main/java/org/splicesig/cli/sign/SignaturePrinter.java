package org.splicesig.cli.sign;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.util.Base64;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CompanionKind;
import org.splicesig.cli.io.FileErrors;
import org.splicesig.cli.io.Input;
import org.splicesig.cli.io.Json;
import org.splicesig.cli.io.Shell;

/** Streams signatures or receipts to standard output, as lines of base64 or as JSON. */
final class SignaturePrinter implements Flushable {
  private final OutputStream out;
  private final CompanionKind kind;
  private final @Nullable JsonGenerator json;
  private byte[] text = {};
  private long count;

  SignaturePrinter(Shell shell, CompanionKind kind, boolean asJson) throws IOException {
    this.kind = kind;
    out = shell.out();
    json = asJson ? Json.begin(shell) : null;
    if (json != null) {
      json.writeArrayFieldStart(kind.noun() + "s");
    }
  }

  void line(byte[] signature) throws IOException {
    count++;
    if (json == null) {
      print(signature);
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
      print(signature);
    }
  }

  private void endEntry(JsonGenerator json, byte[] signature) throws IOException {
    json.writeBinaryField(kind.noun(), signature);
    json.writeEndObject();
  }

  private void print(byte[] signature) throws IOException {
    if (text.length < 2 * signature.length) {
      text = new byte[2 * signature.length];
    }
    int length = Base64.getEncoder().encode(signature, text);
    text[length] = '\n';
    out.write(text, 0, length + 1);
  }

  @Override
  public void flush() throws IOException {
    Flushable outermost = json != null ? json : out;
    outermost.flush();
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
