package org.splicesig.cli.trace;

import picocli.CommandLine.Command;

/** Groups the commands that work on a trace without replaying it. */
@Command(
    name = "trace",
    description = "Show how a trace is read, or generate one.",
    subcommands = {SummaryCommand.class, GenerateCommand.class},
    footer = {
      "%nExamples:",
      "  splicesig trace generate --out trace.csv",
      "  splicesig trace summary trace.csv"
    })
public final class TraceCommand {
  private TraceCommand() {}
}
