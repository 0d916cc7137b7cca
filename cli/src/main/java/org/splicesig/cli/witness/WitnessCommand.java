package org.splicesig.cli.witness;

import picocli.CommandLine.Command;

/** The parent of the {@code witness} subcommands. */
@Command(
    name = "witness",
    description = "Set up, run and audit a group of witnesses.",
    subcommands = {
      WitnessKeygenCommand.class,
      RosterCommand.class,
      WitnessInitCommand.class,
      WitnessServeCommand.class,
      LogCommand.class,
      SimulateCommand.class,
      WitnessDemoCommand.class
    },
    footer = {"%nExamples:", "  splicesig witness demo"})
public final class WitnessCommand {

  private WitnessCommand() {}
}
