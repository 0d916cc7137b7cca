package org.splicesig.cli.replay;

import static org.splicesig.cli.io.Options.ifGiven;
import static org.splicesig.cli.io.Options.refuseTogether;

import java.io.IOException;
import java.time.Duration;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.ServerOptions;
import org.splicesig.cli.keys.GroupOptions;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.replay.Goal;
import org.splicesig.replay.ReplayException;
import org.splicesig.replay.Replayer;
import org.splicesig.replay.Scenario;
import org.splicesig.replay.report.Reports;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Replay;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Replays a trace, in each mode or against a service. */
@Command(
    name = "replay",
    abbreviateSynopsis = true,
    description = "Replay a message trace across federated servers, in each mode.",
    footer = {
      "%nWith no TRACE, ten minutes of 10,000 generated users are played. Time is real if that",
      "takes at most a minute, and otherwise virtual.",
      "%nExamples:",
      "  splicesig replay",
      "  splicesig replay chat.csv --copies 100 --algorithm ml-dsa-65 --report out.html",
      "  splicesig replay chat.csv --seal-latency 30ms --seals-per-second 20",
      "  splicesig replay chat.csv --scale 10 --mode merkle --real-time",
      "  splicesig replay chat.csv --key authority.key --roster group.roster",
      "  splicesig replay chat.csv --duration 20s --server 127.0.0.1:50051"
    })
public final class ReplayCommand extends AbstractReplayCommand {
  @Option(names = "--copies", paramLabel = "N", description = "Play N shifted copies with new ids.")
  private @Nullable Integer copies;

  @Option(names = "--speed", paramLabel = "N", description = "Play N times as fast.")
  private @Nullable Double speed;

  @Option(names = "--duration", paramLabel = "TIME", description = "Stop after this long.")
  private @Nullable Duration duration;

  @Option(
      names = "--p99",
      paramLabel = "TIME",
      description = "The report's target (default: 50ms).")
  private @Nullable Duration p99;

  @Mixin private ServerOptions server = new ServerOptions();

  private Goal goal = Goal.of(CapacityCommand.DEFAULT_P99);

  @Override
  void configure(Scenario scenario) throws IOException {
    server.checkOr(GroupOptions.OPTION, keys.group.isGiven());
    if (p99 != null && (server.isGiven() || !outputs.wantsReport())) {
      throw new CommandException(
          "--p99 here only sets the target in the --report of a replay with no --server",
          "To find the load that meets it, use 'splicesig capacity'.");
    }
    refuseTogether(
        "--copies or --speed",
        "--scale or --target-rate",
        load.isGiven() && (copies != null || speed != null),
        "The first two play the whole trace, and the others its busiest window.");
    if (load.window != null && !load.isGiven() && !outputs.wantsReport()) {
      throw new CommandException(
          "--window needs --scale, --target-rate or --report", "Give one, or leave it out.");
    }
    goal =
        new Goal(
            p99 == null ? goal.p99() : p99,
            load.targetRate,
            goal.headroom(),
            goal.coresPerReplica(),
            load.window,
            load.scale(),
            null,
            null);
    if (load.isGiven()) {
      scenario.load(goal);
    }
    ifGiven(copies, scenario::copies);
    ifGiven(speed, scenario::speed);
    ifGiven(duration, scenario::duration);
    keys.apply(scenario, shell, server, server.connection());
  }

  @Override
  void play(Replayer replayer, Scenario scenario) throws IOException {
    SplicesigClient client = server.isGiven() ? server.open(shell, ReplayCommand::checked) : null;
    Replay replay =
        tracked(
            "replaying",
            bar -> client == null ? replayer.replay(bar) : replayer.replay(client, keys.key, bar));
    outputs.print(
        shell,
        replay.basis(),
        () -> Reports.text(replay),
        json -> Reports.json(replay, json),
        () -> Reports.csv(replay));
    if (outputs.wantsReport()) {
      outputs.report(
          shell, Reports.html(replay, client == null ? curves(replayer, scenario) : null));
    }
  }

  /** Opens and closes a verifier, so that unsafe settings fail before the replay starts. */
  private static SplicesigClient checked(SplicesigClient client) {
    client.verifier().close();
    return client;
  }

  private @Nullable Capacity curves(Replayer replayer, Scenario scenario) throws IOException {
    scenario.virtualTime(true);
    try {
      return tracked("charting", bar -> replayer.capacity(goal, bar));
    } catch (ReplayException e) {
      shell.note("the report has no latency against load: " + e.getMessage());
      return null;
    }
  }
}
