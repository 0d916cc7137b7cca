package org.splicesig.cli.witness;

import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.FractionConverter;
import org.splicesig.cosign.sim.Population;
import org.splicesig.cosign.sim.Population.Attack;
import picocli.CommandLine.Option;

/** The options that say who is in a simulated group, and how many of them must sign. */
final class PopulationOptions {
  @Option(
      names = "--nodes",
      required = true,
      paramLabel = "N",
      description = "The members, with the leader: up to 8192, or 65536 for cosi.")
  private int nodes;

  @Option(
      names = "--threshold",
      paramLabel = "FRACTION",
      converter = FractionConverter.class,
      description = "Of all nodes, how many must sign (default: 0.99 of the honest ones).")
  private @Nullable Double threshold;

  @Option(
      names = "--dead",
      paramLabel = "FRACTION",
      converter = FractionConverter.class,
      description = "Nodes that never answer.")
  private double dead;

  @Option(
      names = "--byzantine",
      paramLabel = "FRACTION",
      converter = FractionConverter.class,
      description = "Nodes that attack.")
  private double byzantine;

  @Option(
      names = "--attack",
      paramLabel = "KIND",
      description =
          "silent, invalid (forged sums), tiny (valid sums), or an even mix (the default).")
  private Attack attack = Attack.MIX;

  @Option(
      names = "--slow",
      paramLabel = "FRACTION",
      converter = FractionConverter.class,
      description = "Honest nodes whose round trips are 1s longer.")
  private double slow;

  Population population(int mostNodes) throws CommandException {
    if (nodes < 1 || nodes > mostNodes) {
      throw new CommandException(
          "--nodes must be from 1 to " + mostNodes + " for this protocol, not " + nodes,
          "Give a number in that range.");
    }
    if (threshold != null && (threshold == 0 || threshold > 1)) {
      throw new CommandException(
          "--threshold must be above 0 and at most 1", "Give a fraction such as 0.51 or 51%.");
    }
    Population population = new Population(nodes, threshold, dead, byzantine, attack, slow);
    if (!population.hasSoundLeader()) {
      throw new CommandException(
          "--dead, --byzantine and --slow must add up to less than 1, as the leader is sound",
          "Give fractions such as 0.25 or 25%.");
    }
    return population;
  }
}
