package org.splicesig.cli.threshold;

import picocli.CommandLine.Command;

/** The parent of the {@code threshold} subcommands. */
@Command(
    name = "threshold",
    description = "Seal with an ECDSA key that no machine holds. Experimental and unaudited.",
    subcommands = {
      IdentityCommand.class,
      ThresholdRosterCommand.class,
      ThresholdKeygenCommand.class,
      ThresholdServeCommand.class,
      ThresholdDemoCommand.class
    },
    footer = {
      ThresholdCommand.CAUTION,
      "%nExamples:",
      "  splicesig threshold demo",
      "  splicesig threshold keygen --threshold 2 --parties 3 --out trial"
    })
public final class ThresholdCommand {
  static final String CAUTION =
      "%nThreshold signing is experimental and unaudited. It is not constant-time: code%n"
          + "that shares a party's machine, or times it closely, may learn its secrets.";

  private ThresholdCommand() {}
}
