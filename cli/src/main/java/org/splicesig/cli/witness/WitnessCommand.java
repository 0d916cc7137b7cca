package org.splicesig.cli.witness;

import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Shell;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** Groups the commands of witness groups. */
@Command(name = "witness", description = "Set up, run and audit a group of witnesses.")
public final class WitnessCommand implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  private WitnessCommand() {}

  public static CommandLine create(Shell shell) {
    CommandLine witness = new CommandLine(new WitnessCommand());
    witness.addSubcommand(new WitnessKeygenCommand(shell));
    witness.addSubcommand(new RosterCommand(shell));
    witness.addSubcommand(new WitnessServeCommand(shell));
    witness.addSubcommand(new LogCommand(shell));
    witness.addSubcommand(new SimulateCommand(shell));
    witness.addSubcommand(new WitnessDemoCommand(shell));
    return witness;
  }

  @Override
  public Integer call() throws CommandException {
    throw new CommandException(
        "witness needs a command; choose from "
            + String.join(", ", Objects.requireNonNull(spec).subcommands().keySet()),
        "Run 'splicesig witness --help'.");
  }
}
