package org.splicesig.cli.witness;

import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.FractionConverter;
import org.splicesig.cosign.sim.MemberCosts;
import org.splicesig.cosign.sim.Simulation;
import org.splicesig.cosign.sim.WitnessFault;
import picocli.CommandLine.Option;

/** The options that say who is in a simulated group, and how many of them must sign. */
final class PopulationOptions {
  enum Attack {
    MIX,
    SILENT,
    INVALID,
    TINY;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Allows for rounding: in floating point, 0.29 * 100 is just under 29. */
  private static final double SLACK = 1e-9;

  @Option(
      names = "--nodes",
      required = true,
      paramLabel = "N",
      description = "The members, with the leader: up to 8192, or 65536 for cosi.")
  int nodes;

  @Option(
      names = "--threshold",
      paramLabel = "FRACTION",
      converter = FractionConverter.class,
      description = "Of all nodes, how many must sign (default: 0.99 of the honest ones).")
  @Nullable Double threshold;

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
  Attack attack = Attack.MIX;

  @Option(
      names = "--slow",
      paramLabel = "FRACTION",
      converter = FractionConverter.class,
      description = "Honest nodes whose round trips are 1s longer.")
  private double slow;

  void check(int mostNodes) throws CommandException {
    if (nodes < 1 || nodes > mostNodes) {
      throw new CommandException(
          "--nodes must be from 1 to " + mostNodes + " for this protocol, not " + nodes,
          "Give a number in that range.");
    }
    if (threshold != null && (threshold == 0 || threshold > 1)) {
      throw new CommandException(
          "--threshold must be above 0 and at most 1", "Give a fraction such as 0.51 or 51%.");
    }
    if (dead + byzantine + slow > 1 + SLACK || dead() + byzantine() + slow() >= nodes) {
      throw new CommandException(
          "--dead, --byzantine and --slow must add up to less than 1, as the leader is sound",
          "Give fractions such as 0.25 or 25%.");
    }
  }

  int dead() {
    return count(dead);
  }

  int byzantine() {
    return count(byzantine);
  }

  int slow() {
    return count(slow);
  }

  int honest() {
    return nodes - dead() - byzantine();
  }

  /** Returns how many nodes would give a valid signature. */
  int willing() {
    return honest() + attackers(Attack.TINY);
  }

  int signersNeeded() {
    double signers = threshold == null ? 0.99 * honest() : threshold * nodes;
    return Math.max(1, (int) Math.ceil(signers - SLACK));
  }

  Simulation simulation(MemberCosts costs) {
    return Simulation.of(nodes, costs)
        .threshold(signersNeeded())
        .fault(WitnessFault.DEAD, (double) (dead() + attackers(Attack.SILENT)) / nodes)
        .fault(WitnessFault.INVALID, (double) attackers(Attack.INVALID) / nodes)
        .fault(WitnessFault.DROPPING, (double) attackers(Attack.TINY) / nodes)
        .fault(WitnessFault.SLOW, slow);
  }

  private int attackers(Attack kind) {
    if (attack != Attack.MIX) {
      return attack == kind ? byzantine() : 0;
    }
    int head =
        switch (kind) {
          case INVALID -> 2;
          case TINY -> 1;
          default -> 0;
        };
    return (byzantine() + head) / 3;
  }

  private int count(double fraction) {
    return (int) (fraction * nodes + SLACK);
  }
}
