package org.splicesig.replay.read;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.splicesig.replay.trace.Summary;
import org.splicesig.replay.trace.TraceFiles;

/** Public data sets, against the figures that were recorded with them. */
class RealTracesTest {
  private static Path path(String name) {
    Path path = Path.of(System.getProperty("splicesig.testData", ""), "traces", name);
    assumeTrue(Files.exists(path), "the real traces are absent");
    return path;
  }

  @ParameterizedTest
  @CsvSource({
    "manufacturing-email.csv, 82927, 167, P271DT4H28M2S, 1000, 25085, 135, 0.5, 0.9",
    "copenhagen-sms.csv, 24333, 568, PT2418964S, 1000, 294, 4, 0.3, 2.5",
    "clownschool.json, 23136, 3, PT3152S, 1000, 20529, 22, 98.3, 99.6",
    "json-crdt-patch.json, 18639, 0, P105DT19H25M31.648S, 1, 3, 27, 84.4, 96.4"
  })
  void areReadWithNoSettings(
      String name,
      long rows,
      int users,
      Duration span,
      long tickMillis,
      long ties,
      long peak,
      double within1s,
      double within5s)
      throws IOException {
    Summary s = Traces.summary(new TraceFiles().add(path(name)));
    assertEquals(rows, s.messages());
    assertEquals(users, s.users());
    assertEquals(span, s.span());
    assertEquals(Duration.ofMillis(tickMillis), s.resolution());
    assertEquals(ties, s.ties());
    assertEquals(peak, s.peakPerSecond());
    assertEquals(within1s, 100.0 * s.localWithin1s() / rows, 0.05);
    assertEquals(within5s, 100.0 * s.localWithin5s() / rows, 0.05);
    assertEquals(0, s.sizedMessages());
    assertEquals(name.endsWith(".json"), s.recipients() == 0);
  }

  @ParameterizedTest
  @CsvSource({"manufacturing-email.csv", "copenhagen-sms.csv"})
  void areTheSameWithNoHeaderOrShuffled(String name) throws IOException {
    List<String> rows = new ArrayList<>(Files.readAllLines(path(name)));
    Summary expected = Traces.summary(new TraceFiles().add(path(name)));
    String header = rows.remove(0);
    assertEquals(expected, Traces.summary(Traces.files(String.join("\n", rows).replace(';', ' '))));
    Collections.shuffle(rows, new Random(1));
    assertEquals(expected, Traces.summary(Traces.files(header + "\n" + String.join("\n", rows))));
  }

  @Test
  void slashedDatesAreSettledThousandsOfRowsOn() throws IOException {
    String text = Files.readString(path("manufacturing-email.csv"));
    String slashed = text.replaceAll("2010-0?(\\d+)-0?(\\d+)", "$1/$2/2010");
    assertEquals(Traces.summary(Traces.files(text)), Traces.summary(Traces.files(slashed)));
  }
}
