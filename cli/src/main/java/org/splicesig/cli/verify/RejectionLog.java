package org.splicesig.cli.verify;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import org.jspecify.annotations.Nullable;
import org.splicesig.RejectedException.Reason;
import org.splicesig.cli.io.CommandException;
import org.splicesig.internal.digest.TextChange;
import org.splicesig.verify.internal.WindowedVerifier.Rejection;

/**
 * Stores rejections until the report, which is printed only if the whole input was usable. To bound
 * memory, each full page goes to a temporary file.
 */
final class RejectionLog implements Closeable {
  /** Messages {@code first} to {@code last}, inclusive, all had the same rejection. */
  record Run(long first, long last, Rejection rejection) {}

  interface Visitor {
    void visit(Run run) throws IOException;
  }

  static final int RUNS_IN_MEMORY = 1 << 15;

  private static final int RUN_BYTES = 2 * Long.BYTES + 3;
  private static final Reason[] REASONS = Reason.values();
  private static final TextChange[] CHANGES = TextChange.values();

  private final ByteBuffer page = ByteBuffer.allocate(RUNS_IN_MEMORY * RUN_BYTES);
  private @Nullable FileChannel file;
  private long pagesInFile;

  @SuppressWarnings("EnumOrdinal") // Only this process reads them back.
  void add(Run run) throws IOException {
    if (!page.hasRemaining()) {
      spill();
    }
    TextChange change = run.rejection.change();
    page.putLong(run.first).putLong(run.last);
    page.put((byte) run.rejection.reason().ordinal());
    page.put((byte) (change == null ? -1 : change.ordinal()));
    page.put((byte) (run.rejection.bundled() ? 1 : 0));
  }

  private void spill() throws CommandException {
    try {
      if (file == null) {
        file =
            FileChannel.open(Files.createTempFile("splicesig", null), READ, WRITE, DELETE_ON_CLOSE);
      }
      Channels.newOutputStream(file).write(page.array());
    } catch (IOException e) {
      throw CommandException.writing("a file in " + System.getProperty("java.io.tmpdir"), e);
    }
    pagesInFile++;
    page.clear();
  }

  void replay(Visitor visitor) throws IOException {
    if (file != null) {
      file.position(0);
      for (long i = 0; i < pagesInFile; i++) {
        replay(ByteBuffer.wrap(Channels.newInputStream(file).readNBytes(page.capacity())), visitor);
      }
    }
    replay(page.duplicate().flip(), visitor);
  }

  private static void replay(ByteBuffer runs, Visitor visitor) throws IOException {
    while (runs.hasRemaining()) {
      long first = runs.getLong();
      long last = runs.getLong();
      Reason reason = REASONS[runs.get()];
      byte change = runs.get();
      visitor.visit(
          new Run(
              first,
              last,
              new Rejection(reason, change < 0 ? null : CHANGES[change], runs.get() == 1)));
    }
  }

  @Override
  public void close() throws IOException {
    if (file != null) {
      file.close();
    }
  }
}
