package org.splicesig.cli.io;

import com.fasterxml.jackson.core.JsonGenerator;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Collects errors about single files, which do not stop the other files. Thread-safe. */
public final class FileErrors {
  private final Shell shell;
  private final List<Map.Entry<String, String>> errors = new ArrayList<>();

  public FileErrors(Shell shell) {
    this.shell = shell;
  }

  /** Reports a failure at once, and remembers it. */
  public synchronized void add(String file, CommandException failure) {
    shell.error(failure);
    errors.add(Map.entry(shell.withoutSecrets(file), shell.withoutSecrets(failure.getMessage())));
  }

  public synchronized int count() {
    return errors.size();
  }

  /** Writes an {@code errors} field, if there are any. */
  public synchronized void write(JsonGenerator json) throws IOException {
    if (errors.isEmpty()) {
      return;
    }
    json.writeArrayFieldStart("errors");
    for (Map.Entry<String, String> error : errors) {
      json.writeStartObject();
      json.writeStringField("file", error.getKey());
      json.writeStringField("error", error.getValue());
      json.writeEndObject();
    }
    json.writeEndArray();
  }
}
