package org.splicesig.cosign.sim;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Who is in a simulated group, and how many of them must sign. Every fraction is of all the
 * members, and the faulty are rounded down. Immutable.
 *
 * @param threshold the fraction that must sign, or null for 99% of the honest members
 */
public record Population(
    int members,
    @Nullable Double threshold,
    double deadFraction,
    double byzantineFraction,
    Attack attack,
    double slowFraction) {
  /** What Byzantine members send: an even mix, nothing, forged sums, or small valid sums. */
  public enum Attack {
    MIX,
    SILENT,
    INVALID,
    TINY;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  /** Returns whether the faults leave a member without any, to be the leader. */
  public boolean hasSoundLeader() {
    return deadFraction + byzantineFraction + slowFraction <= 1 + Simulation.SLACK
        && dead() + byzantine() + slow() < members;
  }

  public int dead() {
    return Simulation.count(deadFraction, members);
  }

  public int byzantine() {
    return Simulation.count(byzantineFraction, members);
  }

  public int slow() {
    return Simulation.count(slowFraction, members);
  }

  public int honest() {
    return members - dead() - byzantine();
  }

  /** Returns how many members would give a valid signature. */
  public int willing() {
    return honest() + attackers(Attack.TINY);
  }

  public int signersNeeded() {
    double signers = threshold == null ? 0.99 * honest() : threshold * members;
    return Math.max(1, (int) Math.ceil(signers - Simulation.SLACK));
  }

  /** Returns a simulation of this group, or throws {@link IllegalArgumentException}. */
  public Simulation simulation(MemberCosts costs) {
    return Simulation.of(members, costs)
        .threshold(signersNeeded())
        .fault(WitnessFault.DEAD, (double) (dead() + attackers(Attack.SILENT)) / members)
        .fault(WitnessFault.INVALID, (double) attackers(Attack.INVALID) / members)
        .fault(WitnessFault.DROPPING, (double) attackers(Attack.TINY) / members)
        .fault(WitnessFault.SLOW, slowFraction);
  }

  private int attackers(Attack kind) {
    if (attack != Attack.MIX) {
      return attack == kind ? byzantine() : 0;
    }
    // A mix's remainder goes to INVALID first, and then to TINY.
    return switch (kind) {
      case INVALID -> (byzantine() + 2) / 3;
      case TINY -> (byzantine() + 1) / 3;
      default -> byzantine() / 3;
    };
  }
}
