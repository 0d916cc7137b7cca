package org.splicesig.threshold.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.DurableFiles;

/**
 * An owner-only file of one sector, held open and overwritten in place. A write therefore needs no
 * new file descriptor and, on most file systems, no new space; a cheat might exhaust either to keep
 * its ban from being stored. Not thread-safe.
 */
final class SectorFile implements Closeable {
  private final Path path;

  /** Not a FileChannel, which closes for all callers when one is interrupted. */
  private RandomAccessFile file;

  private @Nullable Object identity;

  /** Creates or replaces the file in one step, and opens it. */
  SectorFile(Path path, byte[] content) throws IOException {
    this.path = path;
    if (Files.notExists(path)) {
      DurableFiles.createOwnerOnly(path, content);
    } else {
      DurableFiles.replaceOwnerOnly(path, content);
    }
    identity = DurableFiles.identify(path);
    file = new RandomAccessFile(path.toFile(), "rw");
  }

  /** Writes without syncing: the content survives a process crash, but perhaps not a power cut. */
  void write(byte[] content) throws IOException {
    try {
      file.seek(0);
      file.write(content);
    } catch (IOException e) {
      throw DurableFiles.failure(path, e);
    }
  }

  /** Returns once the content is on disk under the file's name. */
  void writeAndSync(byte[] content) throws IOException {
    write(content);
    sync();
    if (!Objects.equals(identity, DurableFiles.identify(path))) {
      // The file was replaced, as by a restore, so the write went to an unlinked file.
      DurableFiles.replaceOwnerOnly(path, content);
      file.close();
      identity = DurableFiles.identify(path);
      file = new RandomAccessFile(path.toFile(), "rw");
    }
  }

  void sync() throws IOException {
    try {
      file.getFD().sync();
    } catch (IOException e) {
      throw DurableFiles.failure(path, e);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
