package org.splicesig.benchmarks.witness;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.ToDoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.splicesig.benchmarks.ResultTable;
import org.splicesig.cosign.sim.MemberCosts;
import org.splicesig.cosign.sim.RoundResult;
import org.splicesig.cosign.sim.Simulation;
import org.splicesig.cosign.sim.WitnessFault;

/**
 * Simulates CoSi rounds as in Figures 3 to 6 of Syta et al., and prints Markdown.
 *
 * <p>It first measures this machine's costs, which is the only part that needs a quiet machine.
 * With the argument {@code costs} it stops there. Given five costs in nanoseconds, it uses those.
 */
public final class CosiRounds {
  private static final int SEEDS = 5;
  private static final Duration ROUND_TRIP = Duration.ofMillis(200);

  private final MemberCosts costs;

  private CosiRounds(MemberCosts costs) {
    this.costs = costs;
  }

  public static void main(String[] args) throws IOException {
    String given = String.join(" ", args);
    if (!given.matches("|costs|\\d{1,12}( \\d{1,12}){4}")) {
      System.err.println(
          "usage: jmh-benchmarks/launch witness.CosiRounds"
              + " [costs | CHECK SIGN ADD_SIGNATURE ADD_KEY JOURNAL]");
      System.exit(2);
    }
    CosiRounds rounds =
        new CosiRounds(args.length > 1 ? parse(args) : MemberCosts.measure(Path.of("")));
    System.out.println(rounds.costs().markdown());
    if (given.equals("costs")) {
      return;
    }
    System.out.println(rounds.bySize().markdown());
    System.out.println(rounds.byBranching().markdown());
    System.out.println(rounds.withFaults().markdown());
    double millis = millis(whole(rounds.group(2048).branching(16)).latency());
    System.out.printf("2,048 members at branching 16: %.0f ms, against 2,000.%n", millis);
    if (millis >= 2000) {
      System.exit(1);
    }
  }

  private static MemberCosts parse(String[] args) {
    List<Duration> each = Stream.of(args).map(Long::valueOf).map(Duration::ofNanos).toList();
    return new MemberCosts(each.get(0), each.get(1), each.get(2), each.get(3), each.get(4));
  }

  private ResultTable costs() {
    ResultTable table = new ResultTable("Costs, in nanoseconds.");
    table
        .row("check", costs.check().toNanos())
        .and("sign", costs.sign().toNanos())
        .and("add a signature", costs.addSignature().toNanos())
        .and("add a key", costs.addKey().toNanos())
        .and("journal", costs.journal().toNanos());
    return table;
  }

  private ResultTable bySize() {
    ResultTable table =
        new ResultTable(
            "Simulated. CoSi at branching 16, and a star, whose leader asks every witness. Traffic is sent plus received.");
    for (int members = 2; members <= 32_768; members *= 4) {
      RoundResult cosi = whole(group(members));
      RoundResult star = whole(group(members).branching(members));
      table
          .row("members", members)
          .and("CoSi, ms", millis(cosi.latency()))
          .and("star, ms", millis(star.latency()))
          .and("CoSi root CPU, ms", millis(cosi.leader().cpu()))
          .and("star root CPU, ms", millis(star.leader().cpu()))
          .and("CoSi root, kB", kilobytes(cosi))
          .and("star root, kB", kilobytes(star));
    }
    return table;
  }

  private ResultTable byBranching() {
    ResultTable table = new ResultTable("Simulated. A round's latency.");
    for (int branching : new int[] {2, 4, 8, 16, 32, 64, 128, 256}) {
      ResultTable.Cells row = table.row("branching", branching);
      for (int members = 2048; members <= 8192; members *= 2) {
        RoundResult result = whole(group(members).branching(branching));
        row.and(ResultTable.text(members) + " members, ms", millis(result.latency()));
      }
    }
    return table;
  }

  private ResultTable withFaults() {
    ResultTable table =
        new ResultTable(
            "Simulated. 2,048 members, branching 16, threshold 1,025; means of "
                + SEEDS
                + " seeds.");
    faultRow(table, "1% dead", WitnessFault.DEAD, 0.01);
    faultRow(table, "10% dead", WitnessFault.DEAD, 0.10);
    faultRow(table, "25% dead", WitnessFault.DEAD, 0.25);
    faultRow(table, "49% dead", WitnessFault.DEAD, 0.49);
    faultRow(table, "10% send invalid sums", WitnessFault.INVALID, 0.10);
    faultRow(table, "10% blame their subtrees", WitnessFault.BLAMING, 0.10);
    return table;
  }

  private void faultRow(ResultTable table, String name, WitnessFault fault, double fraction) {
    Simulation group =
        Simulation.of(2048, costs).roundTrip(ROUND_TRIP).threshold(1025).fault(fault, fraction);
    List<List<RoundResult>> runs =
        LongStream.range(0, SEEDS).mapToObj(seed -> group.seed(seed).run(2)).toList();
    table
        .row("faults", name)
        .and("first round, ms", mean(runs, 0, result -> millis(result.latency())))
        .and("next round, ms", mean(runs, 1, result -> millis(result.latency())))
        .and("next round's root CPU, ms", mean(runs, 1, result -> millis(result.leader().cpu())))
        .and("next round's root, kB", mean(runs, 1, CosiRounds::kilobytes))
        .and(
            "honest members left out",
            runs.stream().flatMap(List::stream).mapToLong(CosiRounds::leftOut).sum());
  }

  /** Returns a simulated group, with a timeout long enough for a star topology to finish. */
  private Simulation group(int members) {
    return Simulation.of(members, costs).roundTrip(ROUND_TRIP).timeout(Duration.ofMinutes(10));
  }

  private static RoundResult whole(Simulation group) {
    RoundResult result = group.run();
    if (!result.completed()) {
      throw new AssertionError("a round with no faults lacks a signer");
    }
    return result;
  }

  private static long leftOut(RoundResult result) {
    long honest = result.signers().stream().filter(m -> !result.faults().containsKey(m)).count();
    return result.usage().size() - result.faults().size() - honest;
  }

  private static double mean(
      List<List<RoundResult>> runs, int round, ToDoubleFunction<RoundResult> figure) {
    return runs.stream().map(run -> run.get(round)).mapToDouble(figure).average().orElseThrow();
  }

  private static double millis(Duration time) {
    return (double) time.toNanos() / 1e6;
  }

  private static double kilobytes(RoundResult result) {
    return (double) (result.leader().bytesSent() + result.leader().bytesReceived()) / 1e3;
  }
}
