package org.splicesig.replay.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.junit.jupiter.api.Test;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Replay;

class ReportsTest {
  private static final ObjectMapper MAPPER = new ObjectMapper();
  private static final List<String> ARGUMENTS = List.of("--seed=3", "it's\033.csv");

  private interface Fields {
    void write(JsonGenerator json) throws IOException;
  }

  private static JsonNode json(Fields fields) throws IOException {
    StringWriter out = new StringWriter();
    try (JsonGenerator json = MAPPER.createGenerator(out)) {
      json.writeStartObject();
      fields.write(json);
      json.writeEndObject();
    }
    return MAPPER.readTree(out.toString());
  }

  /** Returns the header, then the rows. */
  private static List<List<String>> rows(String csv) throws IOException {
    return CSVFormat.RFC4180.parse(new StringReader(csv)).stream().map(CSVRecord::toList).toList();
  }

  private static String cell(String csv, int row, String column) throws IOException {
    List<List<String>> rows = rows(csv);
    return rows.get(row).get(rows.get(0).indexOf(column));
  }

  @Test
  void textRunsFromTheReadingToTheRecommendation() {
    String text = Reports.text(Samples.typical());
    int at = 0;
    for (String part :
        List.of(
            "Trace: chat",
            "ISO 8601",
            "Stream: conversation",
            "Modes side by side (modelled)",
            "cut short",
            "verifying fell behind on hub.example",
            "Measured:",
            "Modelled:",
            "Notes:",
            "Recommendation: Use spliced")) {
      at = text.indexOf(part, at);
      assertTrue(at >= 0, part + " is out of place in:\n" + text);
    }
    assertTrue(text.lines().anyMatch(line -> line.matches(" +Checks +900,000 +400,000 +160,000")));
    String sized = Reports.text(Samples.typicalCapacity(), ARGUMENTS);
    assertTrue(sized.lines().anyMatch(line -> line.matches(" +Verifying cores +100 +120 +16 +3")));
    assertTrue(sized.contains("--seals-per-second 41 --seed=3 'it'\\''s\\u001b.csv'\n"), sized);
    assertTrue(sized.endsWith("  policy: deferred\n  max_delay: 1d\n"), sized);
    assertTrue((text + sized).chars().allMatch(c -> c < 127));
  }

  @Test
  void hostileTextCannotDriveATerminal() {
    String text =
        Reports.text(Samples.hostile()) + Reports.text(Samples.hostileCapacity(), ARGUMENTS);
    assertTrue(text.contains("\\u001b[2J") && text.contains("\\u202e"));
    assertTrue(text.chars().allMatch(c -> c == '\n' || c == 0x754c || (c >= ' ' && c < 127)));
    text.lines()
        .filter(line -> !line.startsWith("  splicesig replay"))
        .forEach(line -> assertTrue(line.chars().map(c -> c < 127 ? 1 : 2).sum() <= 100, line));
  }

  @Test
  void jsonHoldsRoundedFigures() throws IOException {
    JsonNode root = json(json -> Reports.json(Samples.typical(), json));
    JsonNode run = root.at("/runs/2");
    Map.of(
            "/mode", "\"spliced\"",
            "/algorithm", "\"ed25519\"",
            "/messages", "600000",
            "/forced", "450000",
            "/seals", "100000",
            "/public_key_checks", "160000",
            "/rejected", "12",
            "/overloaded", "false",
            "/latency_ms/p50", "1.05",
            "/sign_latency_ms/p99", "1.235")
        .forEach((path, value) -> assertEquals(value, run.at(path).toString(), path));
    assertEquals(120, run.get("timeline").size());
    assertTrue(root.at("/runs/0/overload/cut_short").asBoolean());
    assertEquals("modelled", root.at("/basis/figures").asText());
    assertEquals("spliced", root.at("/recommendation/mode").asText());
    assertTrue(
        json(j -> Reports.json(Samples.remote(), j)).at("/runs/0/public_key_checks").isNull());
    JsonNode sized = json(json -> Reports.json(Samples.typicalCapacity(), ARGUMENTS, json));
    assertEquals(70_000, sized.at("/modes/2/peak_rate").asInt());
    assertEquals(16, sized.at("/modes/1/sizing/verifying_cores").asInt());
    assertEquals(260, sized.at("/modes/2/sizing/fleet/cores").asInt());
    assertEquals(41_730, sized.at("/modes/2/sizing/fleet/month/cost").asInt());
    assertEquals(64, sized.at("/plain/sizing/signature_bytes").asInt());
    assertEquals(78e9, sized.at("/one_call_each/month/seals").asDouble());
    assertTrue(sized.at("/settings/yaml").asText().contains("mode: spliced\n"));
    JsonNode hostile = json(json -> Reports.json(Samples.hostile(), json));
    assertEquals(Samples.HOSTILE, hostile.at("/basis/trace").asText());
  }

  @Test
  void csvHasARowForEachMode() throws IOException {
    String csv = Reports.csv(Samples.typical());
    assertEquals(4, rows(csv).size());
    assertEquals("400000", cell(csv, 2, "public_key_checks"));
    assertEquals("true", cell(csv, 1, "overload_cut_short"));
    assertEquals("", cell(csv, 2, "overload_cut_short"));
    assertEquals("modelled", cell(csv, 3, "basis_figures"));
    assertEquals("conversation", cell(csv, 3, "basis_stream"));
    assertEquals(
        "3", cell(Reports.csv(Samples.typicalCapacity(), ARGUMENTS), 3, "sizing_verifying_cores"));
    String capped = Reports.csv(Samples.cappedCapacity(), ARGUMENTS);
    assertEquals("34000", cell(capped, 1, "lowest_cap_of_all"));
    assertEquals("", cell(capped, 1, "settings_yaml"));
    assertEquals(rows(capped).get(0).size(), Set.copyOf(rows(capped).get(0)).size());
  }

  @Test
  void noTextBecomesAFormula() throws IOException {
    for (String csv :
        List.of(
            Reports.csv(Samples.hostile()), Reports.csv(Samples.hostileCapacity(), ARGUMENTS))) {
      assertTrue(cell(csv, 1, "basis_trace").startsWith("'=1+1;'@A1,'\"-2"));
      assertEquals("-7", cell(csv, 1, "basis_seed"));
      // As a spreadsheet would split it that expects another delimiter, and so misreads quotes.
      for (String piece : csv.split("[,;\t\r\n]", -1)) {
        assertTrue(piece.equals("-7") || !piece.matches("[\" ]*[-=+@].*"), piece);
      }
    }
  }

  @Test
  void degenerateResultsShowNoBrokenNumbers() throws IOException {
    List<String> outputs = new ArrayList<>();
    for (Replay replay : Samples.degenerate()) {
      outputs.add(Reports.text(replay) + Reports.csv(replay) + Reports.html(replay, null));
      outputs.add(json(json -> Reports.json(replay, json)).toString());
      Samples.degenerateCapacities().forEach(limits -> outputs.add(Reports.html(replay, limits)));
    }
    for (Capacity capacity : Samples.degenerateCapacities()) {
      outputs.add(
          Reports.text(capacity, ARGUMENTS)
              + Reports.csv(capacity, ARGUMENTS)
              + Reports.html(capacity, ARGUMENTS));
      outputs.add(json(json -> Reports.json(capacity, ARGUMENTS, json)).toString());
    }
    outputs.forEach(out -> assertFalse(out.contains("NaN") || out.contains("Infinity"), out));
  }

  @Test
  void axesHaveRoundTicks() {
    assertEquals(List.of(0.0, 500.0, 1000.0, 1500.0), Axis.linear("", new double[] {1310}).ticks());
    assertEquals(List.of(0.0, 1.0), Axis.linear("", new double[] {0}).ticks());
    Axis wide = Axis.log("", 10, new double[] {0.001, 600_000}, Axis::compact);
    assertEquals(
        List.of("0.001", "0.1", "10", "1k", "100k", "10M"),
        wide.ticks().stream().map(Axis::compact).toList());
    assertEquals(0.4, wide.position(10), 1e-9);
  }
}
