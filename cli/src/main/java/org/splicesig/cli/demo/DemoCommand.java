package org.splicesig.cli.demo;

import java.io.IOException;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The demo's options. Every command loads this class, so {@link Demo} holds the logic. */
@Command(
    name = "demo",
    description = "Sign and verify a million messages through a temporary server, and time it.",
    footer = {"%nExamples:", "  splicesig demo", "  splicesig demo --messages 100000"})
public final class DemoCommand extends Subcommand {
  @Option(names = "--messages", paramLabel = "N", description = "How many (default: 1000000).")
  private int messages = 1_000_000;

  @Override
  protected void run() throws IOException {
    if (messages < 1) {
      throw new CommandException(
          "--messages must be at least 1, not " + messages, "Leave it out for a million.");
    }
    new Demo(shell, messages).run();
  }
}
