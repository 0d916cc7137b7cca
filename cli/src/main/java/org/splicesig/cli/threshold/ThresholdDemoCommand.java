package org.splicesig.cli.threshold;

import java.io.IOException;
import org.splicesig.cli.io.Subcommand;
import picocli.CommandLine.Command;

/** The demo's help. Every command loads this class, so {@link ThresholdDemo} has the logic. */
@Command(
    name = "demo",
    description = "Run 2 of 3 parties on loopback, stop one, and carry on.",
    footer = {ThresholdCommand.CAUTION, "%nExamples:", "  splicesig threshold demo"})
final class ThresholdDemoCommand extends Subcommand {
  @Override
  protected void run() throws IOException, InterruptedException {
    PartyOptions.explained(() -> ThresholdDemo.run(shell));
  }
}
