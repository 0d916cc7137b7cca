package org.splicesig.replay.read;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.TraceException;

/**
 * Events in a temporary file that only its owner can read. It is unlinked as it is opened (on
 * Windows, as it is closed), so not even a killed process leaves it behind.
 */
final class Spool implements Closeable {
  static final int[] NOBODY = {};

  private static final int FIXED_BYTES = 23;
  private static final int BUFFER = FIXED_BYTES + Integer.BYTES * Limits.RECIPIENTS;
  private static final List<Event.Kind> KINDS = List.of(Event.Kind.values());

  private final Path directory;
  private final FileChannel file;
  private final ByteBuffer unwritten = ByteBuffer.allocate(BUFFER);
  private long written;

  /** Gives events one at a time, and null after the last. */
  interface Cursor {
    @Nullable Event next() throws IOException;
  }

  Spool(Path directory) throws TraceException {
    this.directory = directory;
    try {
      Path path = Files.createTempFile(directory, "splicesig-trace", null);
      file = FileChannel.open(path, READ, WRITE, DELETE_ON_CLOSE);
    } catch (IOException e) {
      throw failure(e);
    }
  }

  void add(Event event) throws TraceException {
    if (unwritten.remaining() < FIXED_BYTES + Integer.BYTES * event.recipients().length) {
      flush();
    }
    unwritten.putLong(event.nanos()).put((byte) KINDS.indexOf(event.kind()));
    unwritten.putInt(event.sender()).putInt(event.conversation()).putInt(event.size());
    unwritten.putChar((char) event.recipients().length);
    for (int recipient : event.recipients()) {
      unwritten.putInt(recipient);
    }
  }

  /** Writes what has been added, and returns the position after it. */
  long flush() throws TraceException {
    try {
      for (unwritten.flip(); unwritten.hasRemaining(); ) {
        written += file.write(unwritten);
      }
    } catch (IOException e) {
      throw failure(e);
    }
    unwritten.clear();
    return written;
  }

  /** Reads between two positions that {@link #flush} gave. Cursors are independent. */
  Cursor read(long start, long end) {
    return new Cursor() {
      private final ByteBuffer bytes = ByteBuffer.allocate(BUFFER).flip();
      private long position = start;

      @Override
      public @Nullable Event next() throws IOException {
        if (position - bytes.remaining() >= end) {
          return null;
        }
        need(FIXED_BYTES);
        long nanos = bytes.getLong();
        Event.Kind kind = KINDS.get(bytes.get());
        int sender = bytes.getInt();
        int conversation = bytes.getInt();
        int size = bytes.getInt();
        int count = bytes.getChar();
        need(Integer.BYTES * count);
        int[] recipients = count == 0 ? NOBODY : new int[count];
        for (int i = 0; i < count; i++) {
          recipients[i] = bytes.getInt();
        }
        return new Event(nanos, kind, sender, recipients, conversation, size);
      }

      private void need(int count) throws IOException {
        while (bytes.remaining() < count) {
          int read = file.read(bytes.compact(), position);
          if (read < 0) {
            throw new EOFException("a temporary file was cut short");
          }
          position += read;
          bytes.flip();
        }
      }
    };
  }

  private TraceException failure(IOException e) {
    return new TraceException(
        "cannot write a temporary file in " + directory + ": " + e.getMessage(),
        "Free some space there, or choose another with JAVA_OPTS=-Djava.io.tmpdir=DIR.");
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
