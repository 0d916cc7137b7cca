package org.splicesig.replay.read;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.GZIPOutputStream;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.Summary;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.trace.TraceException;
import org.splicesig.replay.trace.TraceFiles;

/** Traces from text. */
final class Traces {
  private Traces() {}

  static TraceFiles files(String... texts) {
    TraceFiles files = new TraceFiles();
    for (int i = 0; i < texts.length; i++) {
      byte[] bytes = texts[i].getBytes(UTF_8);
      files.add("part" + (i + 1), () -> new ByteArrayInputStream(bytes));
    }
    return files;
  }

  static TraceFiles files(byte[] bytes) {
    return new TraceFiles().add("bytes", () -> new ByteArrayInputStream(bytes));
  }

  static byte[] gzip(String text) throws IOException {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    try (OutputStream out = new GZIPOutputStream(bytes)) {
      out.write(text.getBytes(UTF_8));
    }
    return bytes.toByteArray();
  }

  static Summary summary(TraceFiles files) throws IOException {
    try (Trace trace = files.read()) {
      return Summary.of(trace);
    }
  }

  static List<Event> events(TraceFiles files) throws IOException {
    List<Event> events = new ArrayList<>();
    try (Trace trace = files.read()) {
      trace.forEach(events::add);
    }
    return events;
  }

  static void says(TraceFiles files, String fact) throws IOException {
    try (Trace trace = files.read()) {
      String facts = String.join("\n", trace.understanding());
      assertTrue(facts.contains(fact), facts);
    }
  }

  static void refuses(TraceFiles files, String... texts) {
    TraceException e = assertThrows(TraceException.class, files::read);
    String said = e.getMessage() + "\n" + e.remedy();
    for (String text : texts) {
      assertTrue(said.contains(text), said);
    }
  }
}
