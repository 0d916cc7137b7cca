package org.splicesig.cli.io;

import java.io.IOException;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.security.MessageDigest;
import java.util.Arrays;
import org.splicesig.Message;
import org.splicesig.internal.digest.Sha256;

/**
 * Splits a stream at each LF without copying the lines. A line, less its LF, is one piece (a range
 * of the buffer), or several if it is longer than the buffer. The last line needs no LF.
 */
public final class MessageLineReader {
  /** Takes the pieces of a line. */
  public interface Pieces {
    void accept(byte[] buffer, int offset, int length) throws IOException;
  }

  /** Larger than the longest signature in base64. */
  static final int BUFFER_BYTES = 1 << 17;

  private static final VarHandle LONGS =
      MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
  private static final long ONES = 0x0101010101010101L;

  private final InputStream in;
  private final byte[] buffer = new byte[BUFFER_BYTES];
  private int start;
  private int end;
  private int next;
  private int limit;
  private boolean endsLine = true;

  public MessageLineReader(InputStream in) {
    this.in = in;
  }

  /** Moves to the next line's first piece, or returns false at the end of the input. */
  public boolean nextLine() throws IOException {
    while (!endsLine) {
      nextPiece();
    }
    return nextPiece();
  }

  /** Returns whether the first piece is the whole line. */
  public boolean isWhole() {
    return endsLine;
  }

  /** Hashes the line into a message, reading any remaining pieces. */
  public Message message() throws IOException {
    return message((bytes, offset, length) -> {});
  }

  /** As {@link #message()}, and also passes each piece to {@code observer}. */
  public Message message(Pieces observer) throws IOException {
    if (endsLine) {
      show(observer);
      return Message.of(buffer, start, end - start);
    }
    MessageDigest digest = Sha256.create();
    showRest(
        (bytes, offset, length) -> {
          observer.accept(bytes, offset, length);
          digest.update(bytes, offset, length);
        });
    return Message.ofDigest(digest.digest());
  }

  /** Returns a copy of the current piece. */
  public byte[] copy() {
    return Arrays.copyOfRange(buffer, start, end);
  }

  /** Returns whether an LF follows the current piece. */
  public boolean hasLineFeed() {
    return next > end;
  }

  /** Passes the current piece and the rest of the line to {@code observer}. */
  void showRest(Pieces observer) throws IOException {
    for (show(observer); !endsLine; show(observer)) {
      nextPiece();
    }
  }

  /** Passes the current piece to {@code observer}. Its bytes are valid until the next read. */
  public void show(Pieces observer) throws IOException {
    observer.accept(buffer, start, end - start);
  }

  /** Drops the start of the current piece, up to this index of the buffer. */
  void skipTo(int index) {
    start = index;
  }

  byte[] buffer() {
    return buffer;
  }

  int start() {
    return start;
  }

  int end() {
    return end;
  }

  private boolean nextPiece() throws IOException {
    start = next;
    int scanned = start;
    while ((end = findLineFeed(scanned)) == limit) {
      if (start > 0) {
        System.arraycopy(buffer, start, buffer, 0, limit - start);
        limit -= start;
        start = 0;
      }
      scanned = limit;
      boolean full = limit == buffer.length;
      int count = full ? -1 : in.read(buffer, limit, buffer.length - limit);
      if (count < 0) {
        end = limit;
        next = limit;
        endsLine = !full;
        return limit > 0;
      }
      limit += count;
    }
    next = end + 1;
    endsLine = true;
    return true;
  }

  /** Returns the index of the next LF, or the limit. Looks at eight bytes at a time. */
  private int findLineFeed(int from) {
    int i = from;
    for (; i <= limit - Long.BYTES; i += Long.BYTES) {
      long word = (long) LONGS.get(buffer, i) ^ (ONES * '\n');
      // A borrow can flag a nonzero byte, but only above a zero one, so the lowest flag is right.
      long zeroBytes = (word - ONES) & ~word & (ONES << 7);
      if (zeroBytes != 0) {
        return i + Long.numberOfTrailingZeros(zeroBytes) / Byte.SIZE;
      }
    }
    while (i < limit && buffer[i] != '\n') {
      i++;
    }
    return i;
  }
}
