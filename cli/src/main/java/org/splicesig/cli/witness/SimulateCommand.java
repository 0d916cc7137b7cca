package org.splicesig.cli.witness;

import static org.splicesig.cli.io.Options.ifGiven;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Subcommand;
import org.splicesig.cosign.Protocol;
import org.splicesig.cosign.sim.MemberCosts;
import org.splicesig.cosign.sim.Population;
import org.splicesig.cosign.sim.Simulation;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** Runs one round of a witness group in virtual time. */
@Command(
    name = "simulate",
    description = "Simulate a round, to choose a group's size and protocol.",
    footer = {
      "%nExamples:",
      "  splicesig witness simulate --nodes 4000 --check-cost 1.1ms",
      "  splicesig witness simulate --protocol cosi --nodes 500 --dead 0.1 --json",
      "  splicesig witness simulate --nodes 500 --byzantine 0.25 --threshold 0.51",
      "%nA round that misses its threshold is a result too, with status 0."
    })
final class SimulateCommand extends Subcommand {
  /** The two protocols of real groups, and an all-to-all baseline that is only simulated. */
  enum SimulatedProtocol {
    HANDEL,
    COSI,
    DIRECT;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  private static final String REMEDY = "Run 'splicesig witness simulate --help' for the limits.";

  @Option(
      names = "--protocol",
      paramLabel = "NAME",
      description = "handel (the default), cosi, or direct, in which all send to all.")
  private SimulatedProtocol protocol = SimulatedProtocol.HANDEL;

  @Mixin private PopulationOptions groupOptions = new PopulationOptions();

  @Option(
      names = "--seed",
      paramLabel = "N",
      description = "Decides the regions, the faults and the shuffle (default: 0).")
  private long seed;

  @Option(
      names = "--check-cost",
      paramLabel = "TIME",
      description = "One verification, such as 1.1ms. Without it, this machine is measured.")
  private @Nullable Duration checkCost;

  @Option(
      names = "--timeout",
      paramLabel = "TIME",
      description = "When the leader gives up (default: 8s, as in a real group; 1h for direct).")
  private @Nullable Duration timeout;

  @Option(
      names = "--period",
      paramLabel = "TIME",
      description = "Between Handel's messages at a level, from 1ms (default: 20ms).")
  private @Nullable Duration period;

  @Option(
      names = "--branching",
      paramLabel = "N",
      description = "The most children in CoSi's tree, from 2 (default: 16).")
  private @Nullable Integer branching;

  @Option(
      names = "--signature-bytes",
      paramLabel = "N",
      description = "A signature's size in messages, to 1024 (default: 96).")
  private @Nullable Integer signatureBytes;

  @Option(
      names = "--round-trip",
      paramLabel = "TIME",
      description = "Between any two nodes (default: those between 11 AWS regions).")
  private @Nullable Duration roundTrip;

  @Option(
      names = "--real-bls",
      description = "Compute every pairing. This is slow, and the figures are the same.")
  private boolean realBls;

  @Option(names = "--json", description = "Print the result as JSON.")
  private boolean asJson;

  @Override
  protected void run() throws IOException {
    Population population =
        groupOptions.population(
            protocol == SimulatedProtocol.COSI
                ? Simulation.MAX_MEMBERS
                : Simulation.MAX_MESHED_MEMBERS);
    onlyFor(SimulatedProtocol.HANDEL, "--period", period);
    onlyFor(SimulatedProtocol.COSI, "--branching", branching);
    MemberCosts costs;
    Simulation simulation;
    try {
      // Validate the settings first, since measuring the costs takes seconds.
      configure(population, MemberCosts.withCheck(Duration.ZERO));
      costs = checkCost == null ? measure() : MemberCosts.withCheck(checkCost);
      simulation = configure(population, costs);
    } catch (IllegalArgumentException e) {
      throw new CommandException(e, REMEDY);
    }
    SimulationReport report =
        new SimulationReport(
            protocol,
            population,
            new SimulationReport.Model(
                seed, costs.check(), checkCost == null, realBls, roundTrip, timeout()),
            simulation.run());
    if (asJson) {
      report.printJson(shell);
    } else {
      report.printText(shell);
    }
  }

  private void onlyFor(SimulatedProtocol owner, String option, @Nullable Object value)
      throws CommandException {
    if (value != null && protocol != owner) {
      throw new CommandException(
          option + " does not apply to " + protocol, "Drop it, or use --protocol " + owner + ".");
    }
  }

  private static MemberCosts measure() throws CommandException {
    String directory = System.getProperty("java.io.tmpdir");
    try {
      return MemberCosts.measure(Path.of(directory));
    } catch (IOException e) {
      throw new CommandException(
          "cannot time a journal's write in " + directory, "Give --check-cost instead.");
    }
  }

  private Duration timeout() {
    Duration usual =
        protocol == SimulatedProtocol.DIRECT ? Simulation.LONGEST : Simulation.DEFAULT_TIMEOUT;
    return timeout == null ? usual : timeout;
  }

  private Simulation configure(Population population, MemberCosts costs) {
    Simulation simulation = population.simulation(costs);
    simulation.seed(seed).realBls(realBls).timeout(timeout());
    switch (protocol) {
      case HANDEL -> simulation.protocol(Protocol.HANDEL);
      case COSI -> simulation.protocol(Protocol.COSI);
      case DIRECT -> simulation.completeGraph();
    }
    ifGiven(period, simulation::period);
    ifGiven(branching, simulation::branching);
    ifGiven(signatureBytes, simulation::signatureBytes);
    ifGiven(roundTrip, simulation::roundTrip);
    return simulation;
  }
}
