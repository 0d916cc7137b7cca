package org.splicesig.cli.witness;

import org.splicesig.cli.io.Shell;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Groups the commands of witness groups. */
@Command(name = "witness", description = "Set up, run and audit a group of witnesses.")
public final class WitnessCommand {
  private WitnessCommand() {}

  public static CommandLine create(Shell shell) {
    CommandLine witness = new CommandLine(new WitnessCommand());
    witness.addSubcommand(new WitnessKeygenCommand(shell));
    witness.addSubcommand(new RosterCommand(shell));
    witness.addSubcommand(new LogCommand(shell));
    witness.addSubcommand(new SimulateCommand(shell));
    return witness;
  }
}
