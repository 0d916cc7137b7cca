package org.splicesig.benchmarks.witness;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.ToDoubleFunction;
import org.splicesig.benchmarks.ChartGrid;
import org.splicesig.benchmarks.ResultTable;
import org.splicesig.cosign.Protocol;
import org.splicesig.cosign.sim.MemberCosts;
import org.splicesig.cosign.sim.MemberResult;
import org.splicesig.cosign.sim.MemberUsage;
import org.splicesig.cosign.sim.RoundResult;
import org.splicesig.cosign.sim.Simulation;
import org.splicesig.cosign.sim.WitnessFault;

/**
 * Simulates Handel rounds as in Figures 3 to 6 of Bégassat et al., prints Markdown and draws {@code
 * docs/handel.svg}, or the file given. Time is virtual and costs are fixed, so any machine gives
 * the same figures.
 */
public final class HandelRounds {
  private static final int NODES = 4000;
  private static final int TARGET_MILLIS = 900;
  private static final int MEGABITS = 100;

  private enum Way {
    HANDEL("Handel"),
    COSI("CoSi"),
    GRAPH("complete graph");

    final String label;

    Way(String label) {
      this.label = label;
    }
  }

  private record Settings(String label, int checkMicros, int periodMillis, int signatureBytes) {}

  private static final Settings OURS = new Settings("ours", 1100, 20, 96);
  private static final List<Settings> SETTINGS =
      List.of(new Settings("authors'", 11_200, 10, 64), OURS);

  /** {@code threshold} and {@code faulty} are percentages of the nodes. */
  private record Case(Settings settings, int nodes, int threshold, WitnessFault fault, int faulty) {
    static Case sound(Settings settings, int nodes) {
      return new Case(settings, nodes, 99, WitnessFault.SLOW, 0);
    }
  }

  private record Key(Way way, Case round, int megabits) {}

  private final Map<Key, RoundResult> known = new HashMap<>();

  private HandelRounds() {}

  public static void main(String[] args) throws IOException {
    Path file = Path.of(args.length == 1 ? args[0] : "docs/handel.svg").toAbsolutePath();
    if (args.length > 1
        || !file.toString().endsWith(".svg")
        || !Files.isDirectory(file.resolveSibling("."))) {
      System.err.println(
          "usage, from the root: jmh-benchmarks/launch witness.HandelRounds [OUT.svg]");
      System.exit(2);
    }
    HandelRounds rounds = new HandelRounds();
    System.out.println(rounds.headline().markdown());
    Files.writeString(file, rounds.curves());
    System.out.println(rounds.faults().markdown());
    for (Settings settings : SETTINGS) {
      double mean = millis(rounds.run(Way.HANDEL, Case.sound(settings, NODES)));
      System.out.printf("Mean at %s: %.0f ms, against %d.%n", settings.label, mean, TARGET_MILLIS);
      if (mean >= TARGET_MILLIS) {
        System.exit(1);
      }
    }
  }

  private ResultTable headline() {
    ResultTable table = new ResultTable("Simulated. 4,000 nodes, a 99% threshold, no faults.");
    for (Settings settings : SETTINGS) {
      for (int megabits : new int[] {MEGABITS, 1000}) {
        RoundResult result = run(new Key(Way.HANDEL, Case.sound(settings, NODES), megabits));
        describe(table.row("settings", settings.label).and("Mbit/s", megabits), result)
            .and("messages", result.untilFinished(MemberUsage::messagesSent).getAverage())
            .and("messages in all", result.inAll(MemberUsage::messagesSent).getAverage());
      }
    }
    return table;
  }

  private static ResultTable.Cells describe(ResultTable.Cells row, RoundResult result) {
    return row.and("mean, ms", millis(result))
        .and("longest, ms", result.millis().getMax())
        .and("leader, ms", result.latency().toMillis())
        .and("kB", kilobytes(result))
        .and("kB in all", result.inAll(MemberUsage::bytesSent).getAverage() / 1e3)
        .and("checks", checks(result));
  }

  /** Prints the tables that are plotted, and returns the plot. */
  private String curves() {
    ResultTable sizes = new ResultTable("Simulated, at our settings. A 99% threshold, no faults.");
    for (int nodes : new int[] {64, 128, 256, 512, 1000, 2000, NODES}) {
      ResultTable.Cells row = sizes.row("nodes", nodes);
      Case round = Case.sound(OURS, nodes);
      compare(row, round, "ms", HandelRounds::millis);
      compare(row, round, "kB", HandelRounds::kilobytes);
      compare(row, round, "checks", HandelRounds::checks);
    }
    System.out.println(sizes.markdown());
    ResultTable dead = sweep("% dead", 51, WitnessFault.DEAD, 0, 10, 25, 40, 49);
    ResultTable slow = sweep("% slow", 99, WitnessFault.SLOW, 0, 5, 20);

    String[] ways = {Way.HANDEL.label, Way.COSI.label, Way.GRAPH.label};
    ChartGrid charts = new ChartGrid(3);
    charts.addLines("Mean time, ms", sizes, "nodes", "ms", ways);
    charts.addLines("Sent by a node, kB", sizes, "nodes", "kB", ways);
    charts.addLines("Checks by a node", sizes, "nodes", "checks", ways);
    charts.addLines("Mean time to 51% of 4,000, ms", dead, "% dead", "ms", ways);
    charts.addLines("Mean time to 99% of 4,000, ms", slow, "% slow", "ms", ways);
    charts.addLines("Sent by a node, to 99% of 4,000, kB", slow, "% slow", "kB", ways);
    return charts.svg("Simulated rounds of Handel, CoSi and the complete graph");
  }

  private ResultTable sweep(String column, int threshold, WitnessFault fault, int... percentages) {
    ResultTable table =
        new ResultTable("Simulated, at our settings. 4,000 nodes, a " + threshold + "% threshold.");
    for (int faulty : percentages) {
      ResultTable.Cells row = table.row(column, faulty);
      Case round = new Case(OURS, NODES, threshold, fault, faulty);
      compare(row, round, "ms", HandelRounds::millis);
      compare(row, round, "kB", HandelRounds::kilobytes);
    }
    System.out.println(table.markdown());
    return table;
  }

  private void compare(
      ResultTable.Cells row, Case round, String unit, ToDoubleFunction<RoundResult> figure) {
    for (Way way : Way.values()) {
      row.and(way.label + ", " + unit, figure.applyAsDouble(run(way, round)));
    }
  }

  private ResultTable faults() {
    ResultTable table =
        new ResultTable("Simulated. 4,000 nodes; a 51% threshold, or 99% with the slow.");
    for (Settings settings : SETTINGS) {
      fault(table, "49% dead", new Case(settings, NODES, 51, WitnessFault.DEAD, 49));
      fault(table, "25% silent", new Case(settings, NODES, 51, WitnessFault.DEAD, 25));
      fault(table, "25% invalid", new Case(settings, NODES, 51, WitnessFault.INVALID, 25));
      fault(table, "25% tiny", new Case(settings, NODES, 51, WitnessFault.DROPPING, 25));
      fault(table, "20% slow", new Case(settings, NODES, 99, WitnessFault.SLOW, 20));
    }
    return table;
  }

  private void fault(ResultTable table, String name, Case round) {
    List<RoundResult> cosi =
        group(new Key(Way.COSI, round, MEGABITS)).timeout(Simulation.LONGEST).run(2);
    cosi.forEach(result -> requireReached(result, round));
    describe(
            table.row("settings", round.settings.label).and("faults", name), run(Way.HANDEL, round))
        .and("CoSi, ms", millis(cosi.get(0)))
        .and("CoSi's next, ms", millis(cosi.get(1)));
  }

  private RoundResult run(Way way, Case round) {
    return run(new Key(way, round, MEGABITS));
  }

  private RoundResult run(Key key) {
    return known.computeIfAbsent(key, HandelRounds::simulate);
  }

  /** Simulates one round. Handel has the default timeout, and the others have the longest. */
  private static RoundResult simulate(Key key) {
    Simulation group = group(key);
    RoundResult result =
        switch (key.way) {
          case HANDEL -> group.protocol(Protocol.HANDEL).run();
          case COSI -> group.timeout(Simulation.LONGEST).run();
          case GRAPH -> group.timeout(Simulation.LONGEST).completeGraph().run();
        };
    requireReached(result, key.round);
    return result;
  }

  private static void requireReached(RoundResult result, Case round) {
    if (!result.finishes().stream().allMatch(MemberResult::reached)) {
      throw new AssertionError("an honest node missed the threshold in " + round);
    }
  }

  private static Simulation group(Key key) {
    Case round = key.round;
    Settings settings = round.settings;
    return Simulation.of(
            round.nodes, MemberCosts.withCheck(Duration.ofNanos(settings.checkMicros * 1000L)))
        .period(Duration.ofMillis(settings.periodMillis))
        .signatureBytes(settings.signatureBytes)
        .megabitsPerSecond(key.megabits)
        .threshold((round.nodes * round.threshold + 99) / 100)
        .fault(round.fault, round.faulty / 100.0);
  }

  private static double millis(RoundResult result) {
    return result.millis().getAverage();
  }

  private static double kilobytes(RoundResult result) {
    return result.untilFinished(MemberUsage::bytesSent).getAverage() / 1e3;
  }

  private static double checks(RoundResult result) {
    return result.untilFinished(MemberUsage::checks).getAverage();
  }
}
