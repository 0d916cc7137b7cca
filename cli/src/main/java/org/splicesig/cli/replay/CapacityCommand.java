package org.splicesig.cli.replay;

import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.ConnectionOptions;
import org.splicesig.cli.io.FractionConverter;
import org.splicesig.cli.io.ServerOptions;
import org.splicesig.cli.keys.GroupOptions;
import org.splicesig.replay.Goal;
import org.splicesig.replay.Replayer;
import org.splicesig.replay.Scenario;
import org.splicesig.replay.report.Reports;
import org.splicesig.replay.result.Capacity;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Finds the highest load that meets a latency target, and sizes a server. */
@Command(
    name = "capacity",
    abbreviateSynopsis = true,
    description = "Find the highest load that meets a latency target, and size the busiest server.",
    footer = {
      "%nThe trace's busiest window is copied to raise the load. With no TRACE, one is generated.",
      "Time is virtual, unless --real-time is given.",
      "%nExamples:",
      "  splicesig capacity chat.csv --p99 50ms",
      "  splicesig capacity chat.csv --p99 50ms --target-rate 500000 --report out.html",
      "  splicesig capacity --servers 10000 --p99 250ms --seal-latency 30ms"
    })
public final class CapacityCommand extends AbstractReplayCommand {
  static final Duration DEFAULT_P99 = Duration.ofMillis(50);

  @Option(
      names = "--p99",
      paramLabel = "TIME",
      description = "The latency that signing and verifying must each meet (default: 50ms).")
  private Duration p99 = DEFAULT_P99;

  @Option(
      names = "--target-rate",
      paramLabel = "N",
      description = "Size for N messages a second, from all users together.")
  private @Nullable Double targetRate;

  @Option(
      names = "--headroom",
      paramLabel = "FRACTION",
      converter = FractionConverter.class,
      description = "The fraction of each core's peak to leave spare (default: 30%%).")
  private double headroom = 0.3;

  @Option(
      names = "--replica-cores",
      paramLabel = "N",
      description = "The cores of one replica (default: 4).")
  private int replicaCores = 4;

  @Option(
      names = "--window",
      paramLabel = "TIME",
      description = "The busiest window's length (default: 1m, or longer in a sparse trace).")
  private @Nullable Duration window;

  @Mixin private ConnectionOptions connection = new ConnectionOptions();

  private Goal goal() {
    return new Goal(p99, targetRate, headroom, replicaCores, window);
  }

  @Override
  void configure(Scenario scenario) throws IOException {
    goal(); // Refuses an invalid goal before the trace is read.
    connection.check(GroupOptions.OPTION, keys.group.isGiven());
    keys.apply(scenario, shell, new ServerOptions(), connection);
  }

  @Override
  void play(Replayer replayer, Scenario scenario) throws IOException {
    Capacity capacity = tracked("searching", bar -> replayer.capacity(goal(), bar));
    outputs.print(
        shell,
        capacity.basis(),
        () -> Reports.text(capacity),
        json -> Reports.json(capacity, json),
        () -> Reports.csv(capacity));
    if (outputs.wantsReport()) {
      scenario.virtualTime(true);
      outputs.report(shell, Reports.html(tracked("replaying", replayer::replay), capacity));
    }
  }
}
