package org.splicesig.cli.witness;

import org.splicesig.cli.io.CommandGroup;
import org.splicesig.cli.io.Shell;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** The parent of the {@code witness} subcommands. */
@Command(
    name = "witness",
    description = "Set up, run and audit a group of witnesses.",
    footer = {"%nExamples:", "  splicesig witness demo"})
public final class WitnessCommand extends CommandGroup {

  private WitnessCommand() {}

  public static CommandLine create(Shell shell) {
    return new WitnessCommand()
        .withSubcommands(
            new WitnessKeygenCommand(shell),
            new RosterCommand(shell),
            new WitnessInitCommand(shell),
            new WitnessServeCommand(shell),
            new LogCommand(shell),
            new SimulateCommand(shell),
            new WitnessDemoCommand(shell));
  }
}
