package org.splicesig.cli.trace;

import java.util.concurrent.Callable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Shell;
import picocli.CommandLine;
import picocli.CommandLine.Command;

/** Groups the commands that work on a trace without replaying it. */
@Command(name = "trace", description = "Show how a trace is read, or generate one.")
public final class TraceCommand implements Callable<Integer> {
  private TraceCommand() {}

  public static CommandLine create(Shell shell) {
    return new CommandLine(new TraceCommand())
        .addSubcommand(new SummaryCommand(shell))
        .addSubcommand(new GenerateCommand(shell));
  }

  @Override
  public Integer call() throws CommandException {
    throw new CommandException(
        "trace needs a command; choose from summary, generate", "Run 'splicesig trace --help'.");
  }
}
