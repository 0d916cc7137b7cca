package org.splicesig.group;

import com.google.errorprone.annotations.concurrent.GuardedBy;
import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.Head;
import org.splicesig.internal.io.DurableFiles;
import org.splicesig.keys.KeyId;

/** The file of every head that a member has approved. Thread-safe. */
final class Journal implements Closeable {
  private final Path path;
  private final JournalLock lock;
  private final Consumer<Head> onHead;

  /** Not a FileChannel, because interrupting one caller would close that for all callers. */
  private final RandomAccessFile file;

  private final @Nullable Object identity;

  @GuardedBy("this")
  private long end;

  /** Why no more records can be written, or null while the journal is healthy. */
  private volatile @Nullable String failure;

  private Journal(Path path, JournalLock lock, Consumer<Head> onHead, long end) throws IOException {
    this.path = path;
    this.lock = lock;
    this.onHead = onHead;
    this.end = end;
    identity = DurableFiles.identify(path);
    file = new RandomAccessFile(path.toFile(), "rw");
    try {
      file.setLength(end);
      // A killed process may have left its last record only in the page cache.
      file.getFD().sync();
      // The directory entry may be unsynced too, as when the file was moved or restored.
      DurableFiles.syncName(path.toRealPath());
    } catch (IOException e) {
      file.close();
      throw DurableFiles.failure(path, e);
    }
  }

  /**
   * Opens a journal, and drops a torn last record.
   *
   * @param onHead is given every head in the file, and then each one that is appended
   */
  static Journal open(Path path, KeyId key, Consumer<Head> onHead) throws IOException {
    check(path, key); // So that a mistaken path gets no lock file beside it.
    JournalLock lock = new JournalLock(path);
    try {
      return new Journal(path, lock, onHead, replay(path, key, onHead));
    } catch (IOException | RuntimeException | Error e) {
      lock.close();
      throw e;
    }
  }

  /** Throws unless the file starts as this group's journal. It takes no lock. */
  static void check(Path path, KeyId key) throws IOException {
    read(path, key).close();
  }

  private static JournalReader read(Path path, KeyId key) throws IOException {
    JournalReader reader = new JournalReader(path);
    if (!reader.keyId().equals(key)) {
      reader.close();
      throw new IOException(
          "%s is the journal of the group with key id %s, not %s\nGive each group its own."
              .formatted(path, reader.keyId(), key));
    }
    return reader;
  }

  private static long replay(Path path, KeyId key, Consumer<Head> onHead) throws IOException {
    try (JournalReader reader = read(path, key)) {
      for (JournalReader.Item item; (item = reader.next()) != null; ) {
        onHead.accept(item.head());
      }
      if (reader.unread() > 0) {
        System.getLogger("org.splicesig")
            .log(Level.WARNING, path + ": dropping a torn record at offset " + reader.offset());
      }
      return reader.offset();
    }
  }

  /** Returns once the head is on disk and in memory. After a failure, all later appends fail. */
  synchronized void append(long millis, Head head) throws IOException {
    requireHealthy();
    byte[] record = JournalFormat.record(millis, head, end);
    try {
      if (file.length() != end) {
        throw new IOException("something else has changed the file");
      }
      write(record);
      // If the path no longer names this file, the next start would not see the record.
      if (Files.notExists(path) || !Objects.equals(identity, DurableFiles.identify(path))) {
        throw new IOException("the file was moved, removed or replaced");
      }
      end += record.length;
      onHead.accept(head);
    } catch (IOException | RuntimeException | Error e) {
      failure = "cannot write " + path + ": " + e.getMessage() + "\nMend that, and restart.";
      throw new IOException(failure, e);
    }
  }

  @GuardedBy("this")
  private void write(byte[] record) throws IOException {
    try {
      file.seek(end);
      file.write(record);
      file.getFD().sync();
    } catch (IOException e) {
      // After a failed sync the cache may show a record that will never reach the disk.
      try {
        file.setLength(end);
      } catch (IOException notCut) {
        e.addSuppressed(notCut);
      }
      throw e;
    }
  }

  boolean isHealthy() {
    return failure == null;
  }

  void requireHealthy() throws IOException {
    String why = failure;
    if (why != null) {
      throw new IOException(why);
    }
  }

  @Override
  public synchronized void close() throws IOException {
    failure = path + " is closed";
    try (lock) {
      file.close();
    }
  }
}
