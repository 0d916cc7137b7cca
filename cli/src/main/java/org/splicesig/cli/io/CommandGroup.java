package org.splicesig.cli.io;

import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

/** A command that does nothing but contain subcommands. */
public abstract class CommandGroup implements Callable<Integer> {
  @Spec private @Nullable CommandSpec spec;

  protected final CommandLine withSubcommands(Object... commands) {
    CommandLine group = new CommandLine(this);
    for (Object command : commands) {
      group.addSubcommand(command);
    }
    return group;
  }

  @Override
  public final Integer call() throws CommandException {
    CommandSpec group = Objects.requireNonNull(spec);
    throw new CommandException(
        group.name()
            + " needs a command; choose from "
            + String.join(", ", group.subcommands().keySet()),
        "Run 'splicesig " + group.name() + " --help'.");
  }
}
