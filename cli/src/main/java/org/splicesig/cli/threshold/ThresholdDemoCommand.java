package org.splicesig.cli.threshold;

import org.splicesig.cli.io.Subcommand;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.splicesig.cli.io.ExitStatus;
import org.splicesig.cli.io.Shell;
import picocli.CommandLine.Command;

/** The demo's help. Every command loads this class, so {@link ThresholdDemo} has the logic. */
@Command(
    name = "demo",
    description = "Run 2 of 3 parties on loopback, stop one, and carry on.",
    footer = {ThresholdCommand.CAUTION, "%nExamples:", "  splicesig threshold demo"})
final class ThresholdDemoCommand extends Subcommand {
  @Override
  protected int run() throws IOException, InterruptedException {
    PartyOptions.explained(() -> ThresholdDemo.run(shell));
    return ExitStatus.OK;
  }
}
