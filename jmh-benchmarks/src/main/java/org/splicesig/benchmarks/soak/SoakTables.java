package org.splicesig.benchmarks.soak;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.splicesig.benchmarks.ResultTable;

/** What has been measured, as tables. Not thread-safe. */
final class SoakTables {
  private final List<PhaseResult> stretches = new ArrayList<>();
  private final List<ProcessMemory> memory = new ArrayList<>();
  private final List<String> notes = new ArrayList<>();

  void add(PhaseResult stretch) {
    stretches.add(stretch);
  }

  void add(ProcessMemory sample) {
    memory.add(sample);
  }

  void note(String sentence) {
    notes.add(sentence + "\n");
  }

  List<PhaseCounters> tallies() {
    return stretches.stream().map(PhaseResult::tally).toList();
  }

  List<ProcessMemory> memory() {
    return List.copyOf(memory);
  }

  String markdown() {
    Stream<String> tables =
        Stream.of(rates(), times(), counts(), thirds())
            .filter(table -> !table.rows().isEmpty())
            .map(ResultTable::markdown);
    return Stream.concat(tables, notes.stream()).collect(Collectors.joining("\n"));
  }

  private ResultTable rates() {
    ResultTable table =
        new ResultTable(
            "Rates are items a second. The last columns divide those served by client.");
    for (PhaseResult stretch : stretches) {
      ResultTable.Cells row =
          table
              .row("load", stretch.name())
              .and("seconds", Math.round(stretch.seconds()))
              .and("offered", stretch.offered())
              .and("sent", stretch.sent())
              .and("served", stretch.served())
              .and("server cores", stretch.serverCores())
              .and("generator cores", stretch.generatorCores());
      for (SoakClient client : SoakClient.values()) {
        row.and(client.name().toLowerCase(Locale.ROOT).replace('_', ' '), stretch.served(client));
      }
    }
    return table;
  }

  private ResultTable times() {
    ResultTable table =
        new ResultTable("Milliseconds from when a frame was due, as p50 / p99 / longest.");
    for (PhaseResult stretch : stretches) {
      PhaseCounters tally = stretch.tally();
      table
          .row("load", stretch.name())
          .and("to a stream's answer", spread(tally.streamed))
          .and("to a unary answer", spread(tally.called))
          .and("to a refusal", spread(tally.refusal))
          .and("until the generator saw it", spread(tally.lateness));
    }
    return table;
  }

  private static String spread(Histogram nanos) {
    return nanos.getTotalCount() == 0
        ? ""
        : Stream.of(50, 99, 100)
            .map(percentile -> ResultTable.text(PhaseCounters.millis(nanos, percentile)))
            .collect(Collectors.joining(" / "));
  }

  private ResultTable counts() {
    ResultTable table =
        new ResultTable("An item is counted as sent once, however often it is sent again.");
    for (SoakCounter count : SoakCounter.values()) {
      if (tallies().stream().anyMatch(tally -> tally.get(count) > 0)) {
        ResultTable.Cells row = table.row("items", count.label);
        stretches.forEach(stretch -> row.and(stretch.name(), stretch.tally().get(count)));
      }
    }
    return table;
  }

  private ResultTable thirds() {
    ResultTable table =
        new ResultTable(
            "The server's memory in MiB, from " + memory.size() + " samples under load.");
    List<String> names = List.of("first", "middle", "last");
    for (int i = 0; i < 3 && memory.size() >= 3; i++) {
      ProcessMemory least = ProcessMemory.least(ProcessMemory.third(memory, i));
      ProcessMemory most = ProcessMemory.most(ProcessMemory.third(memory, i));
      table
          .row("third of the soak", names.get(i))
          .and("live heap", range(least.heap(), most.heap()))
          .and("direct", range(least.direct(), most.direct()))
          .and("resident", range(least.resident(), most.resident()));
    }
    return table;
  }

  private static String range(double least, double most) {
    return ResultTable.text(least) + " to " + ResultTable.text(most);
  }
}
