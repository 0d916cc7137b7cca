package org.splicesig.cli.threshold;

import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.keys.Algorithm;
import org.splicesig.threshold.ParameterSet;
import org.splicesig.threshold.ThresholdMember;
import org.splicesig.threshold.ThresholdRoster;
import picocli.CommandLine.Option;

/** The options that give a group key's threshold, algorithm and parameter set. */
final class ThresholdKeyOptions {
  @Option(
      names = "--threshold",
      paramLabel = "N",
      description = "How many parties sign: from 2 to all.")
  private @Nullable Integer threshold;

  @Option(
      names = "--algorithm",
      paramLabel = "NAME",
      description = "p256 (the default) or secp256k1.")
  private @Nullable String algorithm;

  @Option(
      names = "--parameters",
      paramLabel = "NAME",
      description =
          "conservative (the default), or fast, which meets only one of the two published bounds.")
  private @Nullable ParameterSet parameters;

  boolean isGiven() {
    return threshold != null || algorithm != null || parameters != null;
  }

  ThresholdRoster roster(List<ThresholdMember> members) throws CommandException {
    if (threshold == null) {
      throw new CommandException(
          "a new group needs --threshold", "Say how many parties must sign.");
    }
    try {
      return ThresholdRoster.of(
          threshold,
          members,
          algorithm == null ? Algorithm.P256 : Algorithm.parse(algorithm),
          parameters == null ? ParameterSet.CONSERVATIVE : parameters);
    } catch (IllegalArgumentException e) {
      throw new CommandException(
          e, "A group has 2 to 32 parties and at least one coordinator, each named once.");
    }
  }
}
