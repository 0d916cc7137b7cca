package org.splicesig.cli.replay;

import static org.splicesig.cli.io.Options.ifGiven;
import static org.splicesig.cli.io.Options.refuseTogether;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.ConnectionOptions;
import org.splicesig.cli.io.FractionConverter;
import org.splicesig.cli.io.ServerOptions;
import org.splicesig.cli.keys.GroupOptions;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.internal.io.Failures;
import org.splicesig.keys.SigningKey;
import org.splicesig.replay.Goal;
import org.splicesig.replay.Replayer;
import org.splicesig.replay.Scenario;
import org.splicesig.replay.report.Reports;
import org.splicesig.replay.result.Capacity;
import org.splicesig.service.SplicesigServer;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Model.PositionalParamSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Spec;

/** Finds what a load needs within a latency target, and what it costs. */
@Command(
    name = "capacity",
    abbreviateSynopsis = true,
    description = "Find what a load needs within a latency target, and what it costs.",
    footer = {
      "%nThe trace's busiest window is copied to raise the load. With no TRACE, one is generated.",
      "The load is --scale 1 by default. Time is virtual, unless --real-time is given.",
      "%nExamples:",
      "  splicesig capacity chat.csv --p99 50ms --scale 10 --report out.html",
      "  splicesig capacity chat.csv --scale 10 --seal-latency 20ms --seal-price 0.000015",
      "  splicesig capacity chat.csv --target-rate 500000 --servers 1 --service --bundles"
    })
public final class CapacityCommand extends AbstractReplayCommand {
  static final Duration DEFAULT_P99 = Duration.ofMillis(50);

  /** The options that the printed replay command does not take, or takes with other values. */
  private static final Set<String> NOT_REPEATED =
      Set.of(
          "--p99",
          "--scale",
          "--target-rate",
          "--headroom",
          "--replica-cores",
          "--seal-price",
          "--storage-price",
          "--service",
          "--mode",
          "--seals-per-second",
          "--real-time",
          "--virtual-time",
          "--seal-cost",
          "--check-cost",
          "--hash-cost",
          "--json",
          "--csv",
          "--report");

  @SuppressWarnings("NullAway.Init") // Picocli sets it.
  @Spec
  private CommandSpec spec;

  @Option(
      names = "--p99",
      paramLabel = "TIME",
      description = "The latency that signing and verifying must each meet (default: 50ms).")
  private Duration p99 = DEFAULT_P99;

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
      names = "--service",
      description = "Size the service and its clients, in place of embedded queues.")
  private boolean service;

  @Option(
      names = "--seal-price",
      paramLabel = "PRICE",
      description = "The price of one key operation, such as 0.000015.")
  private @Nullable Double sealPrice;

  @Option(
      names = "--storage-price",
      paramLabel = "PRICE",
      description = "The price of keeping one GB for a month, such as 0.023.")
  private @Nullable Double storagePrice;

  @Mixin private ConnectionOptions connection = new ConnectionOptions();

  private @Nullable SplicesigServer trialService;

  private Goal goal() throws CommandException {
    return new Goal(
        p99,
        load.targetRate,
        headroom,
        replicaCores,
        load.window,
        load.scale(),
        sealPrice,
        storagePrice);
  }

  @Override
  void configure(Scenario scenario) throws IOException {
    goal(); // Refuses an invalid goal before the trace is read.
    connection.check(GroupOptions.OPTION, keys.group.isGiven());
    refuseTogether(
        "--service",
        "--real-time",
        service && keys.realTime,
        "To time a running service, use 'replay --server'.");
    keys.apply(scenario, shell, new ServerOptions(), connection);
    ifGiven(keys.sealsInFlightFor(p99), scenario::sealsInFlight);
    if (service) {
      scenario.throughService(this::startTrialService);
    }
  }

  /** Starts a service on loopback with a throwaway key, so that its costs can be measured. */
  private SplicesigClient startTrialService() {
    try {
      InetAddress loopback = InetAddress.getByAddress(new byte[] {127, 0, 0, 1});
      trialService =
          SplicesigServer.start(new InetSocketAddress(loopback, 0), SigningKey.generate());
      return SplicesigClient.at("127.0.0.1:" + trialService.address().getPort());
    } catch (IOException e) {
      throw new UncheckedIOException(
          new CommandException(
              "cannot start a service to measure: " + Failures.reason(e),
              "With --hash-cost, its costs are assumed instead."));
    }
  }

  @Override
  void play(Replayer replayer, Scenario scenario) throws IOException {
    Capacity capacity;
    try {
      capacity = tracked("searching", bar -> replayer.capacity(goal(), bar));
    } finally {
      ifGiven(trialService, SplicesigServer::close);
    }
    List<String> arguments = replayArguments();
    outputs.print(
        shell,
        capacity.basis(),
        () -> Reports.text(capacity, arguments),
        json -> Reports.json(capacity, arguments, json),
        () -> Reports.csv(capacity, arguments));
    if (outputs.wantsReport()) {
      outputs.report(shell, Reports.html(capacity, arguments));
    }
  }

  /** Returns the arguments that give a replay the same trace, servers and keys. */
  private List<String> replayArguments() {
    List<String> arguments = new ArrayList<>();
    for (OptionSpec option : spec.commandLine().getParseResult().matchedOptionsSet()) {
      String name = option.longestName();
      if (NOT_REPEATED.contains(name)) {
        continue;
      }
      if (option.arity().max() == 0) {
        boolean set = Boolean.TRUE.equals(option.getValue());
        arguments.add(set || !option.negatable() ? name : "--no-" + name.substring(2));
      } else {
        for (String value : option.originalStringValues()) {
          arguments.addAll(
              value.startsWith("-") ? List.of(name + "=" + value) : List.of(name, value));
        }
      }
    }
    ifGiven(
        keys.sealsInFlightFor(p99),
        seals -> arguments.addAll(List.of("--seals-in-flight", seals.toString())));
    for (PositionalParamSpec traces : spec.positionalParameters()) {
      for (String trace : traces.originalStringValues()) {
        arguments.add(trace.startsWith("-") && trace.length() > 1 ? "./" + trace : trace);
      }
    }
    return arguments;
  }
}
