package org.splicesig.benchmarks;

import com.amazon.corretto.crypto.provider.AmazonCorrettoCryptoProvider;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.stream.Stream;

/** The parts that were measured, as Markdown or JSON. */
record ScorecardReport(
    Map<String, Object> environment,
    Map<String, Ratio> rows,
    Map<String, ResultTable> extras,
    Map<String, String> vectors) {
  ScorecardReport() {
    this(describeMachine(), new LinkedHashMap<>(), new LinkedHashMap<>(), new LinkedHashMap<>());
  }

  void forEachRow(BiConsumer<ScorecardPart.Row, Ratio> action) {
    for (ScorecardPart.Row row : ScorecardPart.ROWS) {
      Ratio ratio = rows.get(row.part().name());
      if (ratio != null) {
        action.accept(row, ratio);
      }
    }
  }

  String json() {
    Map<String, Double> ratios = new LinkedHashMap<>();
    Map<String, Double> targets = new LinkedHashMap<>();
    forEachRow(
        (row, ratio) -> {
          ratios.put(row.part().name(), ratio.ratio());
          targets.put(row.part().name(), row.target());
        });
    ObjectMapper json = new ObjectMapper();
    return json.createObjectNode()
            .putPOJO("ratios", ratios)
            .putPOJO("targets", targets)
            .putPOJO("rows", rows)
            .putPOJO("extras", extras)
            .putPOJO("vectors", vectors)
            .putPOJO("environment", environment)
            .toPrettyString()
        + "\n";
  }

  String markdown() {
    StringBuilder out = new StringBuilder("# Scorecard\n\n");
    environment.forEach((name, value) -> out.append("- " + name + ": " + value + "\n"));
    if (!rows.isEmpty()) {
      out.append('\n').append(ratios().markdown());
    }
    extras.forEach(
        (name, table) ->
            out.append("\n## " + ScorecardPart.named(name).title() + " (`" + name + "`)\n\n")
                .append(table.markdown())
                .append("\nVectors: " + vectors.get(name) + ".\n"));
    return out.toString();
  }

  private ResultTable ratios() {
    ResultTable table = new ResultTable("");
    StringBuilder notes =
        new StringBuilder(
            "A ratio is the baseline's cost over ours: the median over pairs of rounds.\n");
    forEachRow(
        (row, ratio) -> {
          table
              .row("row", "`" + row.part().name() + "`")
              .and("ratio", ratio.ratio())
              .and("at least", row.target())
              .and("result", ratio.against(row.target()))
              .and("quartiles", ratio.quartiles())
              .and("ours, ns", ratio.oursNanos())
              .and("baseline, ns", ratio.baselineNanos())
              .and("vectors", Objects.requireNonNull(vectors.get(row.part().name())))
              .and("clock; baseline", row.part().title());
          List<String> details = new ArrayList<>();
          ratio
              .details()
              .forEach((name, value) -> details.add(name + " " + ResultTable.text(value)));
          if (!ratio.settled()) {
            details.add("the compiler was still busy when warm-up ended");
          }
          if (!details.isEmpty()) {
            notes.append("\n- `" + row.part().name() + "`: " + String.join("; ", details));
          }
        });
    return new ResultTable(notes.toString().strip(), table.rows());
  }

  private static Map<String, Object> describeMachine() {
    Map<String, Object> machine = new LinkedHashMap<>();
    machine.put("processor", processor());
    machine.put("cores", Runtime.getRuntime().availableProcessors());
    machine.put("system", System.getProperty("os.name") + " " + System.getProperty("os.arch"));
    machine.put("java", System.getProperty("java.vm.name") + " " + Runtime.version());
    machine.put("options", String.join(" ", ForkedPart.options()));
    machine.put("accp", AmazonCorrettoCryptoProvider.INSTANCE.getVersionStr());
    return machine;
  }

  private static String processor() {
    try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
      return lines
          .filter(line -> line.startsWith("model name"))
          .map(line -> line.substring(line.indexOf(':') + 1).strip())
          .findFirst()
          .orElse("unknown");
    } catch (IOException notLinux) {
      return "unknown";
    }
  }
}
