package org.splicesig.cli.witness;

import org.splicesig.cli.io.Subcommand;
import java.io.IOException;
import java.util.concurrent.Callable;
import org.splicesig.cli.io.ExitStatus;
import org.splicesig.cli.io.Shell;
import picocli.CommandLine.Command;

/** The demo's help. Every command loads this class, so {@link WitnessDemo} has the logic. */
@Command(
    name = "demo",
    description = "Run a temporary group on loopback, stop a member, and carry on.",
    footer = {"%nExamples:", "  splicesig witness demo"})
final class WitnessDemoCommand extends Subcommand {
  @Override
  protected int run() throws IOException {
    WitnessDemo.run(shell);
    return ExitStatus.OK;
  }
}
