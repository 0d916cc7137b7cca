package org.splicesig.cli.witness;

import java.io.IOException;
import org.splicesig.cli.io.Subcommand;
import picocli.CommandLine.Command;

/** The demo's help. Every command loads this class, so {@link WitnessDemo} has the logic. */
@Command(
    name = "demo",
    description = "Run a temporary group on loopback, stop a member, and carry on.",
    footer = {"%nExamples:", "  splicesig witness demo"})
final class WitnessDemoCommand extends Subcommand {
  @Override
  protected void run() throws IOException {
    WitnessDemo.run(shell);
  }
}
