package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.ExitStatus;
import org.splicesig.cli.io.Shell;

/**
 * Reports an uncaught failure and exits with 2. By default the JVM would exit with 1, which here
 * means that a signature was rejected.
 */
final class UncaughtErrorReporter implements Thread.UncaughtExceptionHandler {
  private final Shell shell;

  // Allocated in advance: with a full heap, composing a message or loading a class would fail.
  private final Runtime runtime = Runtime.getRuntime();
  private final FileOutputStream stderr = new FileOutputStream(FileDescriptor.err);
  private final byte[] outOfMemory;

  UncaughtErrorReporter(Shell shell) {
    this.shell = shell;
    CommandException explained = CommandException.of(new OutOfMemoryError());
    outOfMemory =
        ("splicesig: " + explained.getMessage() + "\n" + explained.remedy() + "\n")
            .getBytes(US_ASCII);
  }

  @Override
  public synchronized void uncaughtException(Thread thread, Throwable failure) {
    try {
      shell.error(failure);
    } catch (Throwable noRoomToReport) {
      try {
        stderr.write(outOfMemory);
      } catch (IOException e) {
        // Standard error is unwritable, so only the exit status can report the failure.
      }
    } finally {
      runtime.halt(ExitStatus.ERROR);
    }
  }
}
