package org.splicesig.group;

import static org.splicesig.group.JournalFormat.HEADER_BYTES;
import static org.splicesig.group.JournalFormat.RECORD_BYTES;

import java.io.BufferedInputStream;
import java.io.Closeable;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.splicesig.Head;
import org.splicesig.keys.KeyId;

/** Reads the records that a journal had when opened, without locking it. Not thread-safe. */
public final class JournalReader implements Closeable {
  /** An approved head, and the time on the member's clock when it was approved. */
  public record Item(Instant time, Head head) {}

  private final Path file;
  private final InputStream in;
  private final long length;
  private final KeyId keyId;
  private long offset = HEADER_BYTES;
  private boolean stopped;

  /** Opens a journal and checks its header. */
  public JournalReader(Path file) throws IOException {
    BasicFileAttributes attributes = Files.readAttributes(file, BasicFileAttributes.class);
    if (!attributes.isRegularFile()) {
      throw new IOException(file + " is not a regular file\nName the journal itself.");
    }
    this.file = file;
    length = attributes.size();
    in = new BufferedInputStream(Files.newInputStream(file), 1 << 16);
    try {
      keyId = JournalFormat.readHeader(in.readNBytes(HEADER_BYTES), file);
    } catch (IOException e) {
      in.close();
      throw e;
    }
  }

  public KeyId keyId() {
    return keyId;
  }

  /**
   * Returns the next record, or null at the end or at a torn last record.
   *
   * @throws IOException at damage before the last record, naming its offset
   */
  public @Nullable Item next() throws IOException {
    if (!stopped && unread() >= RECORD_BYTES) {
      byte[] record = in.readNBytes(RECORD_BYTES);
      Head head = JournalFormat.readHead(record, offset);
      if (head != null) {
        offset += RECORD_BYTES;
        return new Item(JournalFormat.readTime(record), head);
      }
    }
    stopped = true;
    // Each record is on disk before the next is begun, so a crash can spoil only one.
    if (unread() > RECORD_BYTES) {
      throw JournalFormat.damaged(file, offset);
    }
    return null;
  }

  /** Returns where the records read so far end. */
  long offset() {
    return offset;
  }

  /** Returns the bytes not yet read. After the last record, that is a torn record's length. */
  public long unread() {
    return length - offset;
  }

  @Override
  public void close() throws IOException {
    in.close();
  }
}
