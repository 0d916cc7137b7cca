package org.splicesig.cli.io;

import java.io.BufferedOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import org.splicesig.internal.io.Failures;

/** Buffers standard output and names it in errors. After one failed write, all writes fail. */
final class StandardOutput extends BufferedOutputStream {
  StandardOutput(OutputStream stdout) {
    super(new Named(stdout), 1 << 18);
  }

  private static final class Named extends OutputStream {
    private final OutputStream stdout;
    private String failure = "";

    Named(OutputStream stdout) {
      this.stdout = stdout;
    }

    @Override
    public void write(int b) throws IOException {
      write(new byte[] {(byte) b}, 0, 1);
    }

    @Override
    public void write(byte[] bytes, int offset, int length) throws IOException {
      // A failed write may have written some bytes, so a retry could repeat output.
      if (failure.isEmpty()) {
        try {
          stdout.write(bytes, offset, length);
          return;
        } catch (IOException e) {
          failure = "cannot write to standard output: " + Failures.reason(e);
        }
      }
      throw new CommandException(
          failure, "The output is incomplete. Check the disk, or the program that reads it.");
    }
  }
}
