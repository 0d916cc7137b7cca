package org.splicesig.cli.demo;

import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Subcommand;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** The demo's options. Every command loads this class, so {@link Demo} holds the logic. */
@Command(
    name = "demo",
    description = "Sign and verify lists of messages through a temporary server, and time it.",
    footer = {"%nExamples:", "  splicesig demo", "  splicesig demo --messages 100000"})
public final class DemoCommand extends Subcommand {
  @Option(
      names = "--messages",
      paramLabel = "N",
      description = "How many to sign in lists (default: as many as five seconds allow).")
  private @Nullable Integer messages;

  @Option(names = "--json", description = "Print the results as JSON.")
  private boolean json;

  @Override
  protected void run() throws IOException {
    if (messages != null && messages < 1) {
      throw new CommandException(
          "--messages must be at least 1, not " + messages,
          "Leave it out for five seconds of them.");
    }
    new Demo(shell, messages, json).run();
  }
}
