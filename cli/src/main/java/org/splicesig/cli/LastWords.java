package org.splicesig.cli;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import org.splicesig.cli.io.CommandException;
import org.splicesig.cli.io.Exit;
import org.splicesig.cli.io.Shell;

/**
 * Reports a failure that nothing caught, and exits with 2. Left alone, the JVM would exit with 1,
 * which here means that a signature was rejected.
 */
final class LastWords implements Thread.UncaughtExceptionHandler {
  private final Shell shell;

  // Made ready now, since a full heap leaves no room to compose a message or to load a class.
  private final Runtime runtime = Runtime.getRuntime();
  private final FileOutputStream stderr = new FileOutputStream(FileDescriptor.err);
  private final byte[] outOfMemory;

  LastWords(Shell shell) {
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
        // There is nowhere left to say it.
      }
    } finally {
      runtime.halt(Exit.ERROR);
    }
  }
}
