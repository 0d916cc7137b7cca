package org.splicesig.cli.witness;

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
final class WitnessDemoCommand implements Callable<Integer> {
  private final Shell shell;

  WitnessDemoCommand(Shell shell) {
    this.shell = shell;
  }

  @Override
  public Integer call() throws IOException {
    WitnessDemo.run(shell);
    return ExitStatus.OK;
  }
}
