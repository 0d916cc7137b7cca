package org.splicesig.cli.io;

import java.io.IOException;

/** A command that does work. Picocli creates it and sets its options, and then it runs once. */
public abstract class Subcommand {
  @SuppressWarnings("NullAway.Init") // Set before run().
  protected Shell shell;

  /** Set by a command that finishes, but has rejected or skipped some of its input. */
  protected int exitStatus = ExitStatus.OK;

  /** Runs the command, and returns its {@link ExitStatus}. */
  public final int runIn(Shell shell) throws IOException, InterruptedException {
    this.shell = shell;
    run();
    return exitStatus;
  }

  protected abstract void run() throws IOException, InterruptedException;
}
