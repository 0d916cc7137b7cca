package org.splicesig.threshold.store;

import java.io.Closeable;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.keyfile.Disk;

/**
 * An owner-only file of one sector, held open and overwritten in place. So a write needs no
 * descriptor and, on most file systems, no new space, which a cheat might have used up. Not
 * thread-safe.
 */
final class SectorFile implements Closeable {
  private final Path path;

  /** Not a channel, which one interrupted caller would close for all. */
  private RandomAccessFile file;

  private @Nullable Object identity;

  /** Creates or replaces the file in one step, and opens it. */
  SectorFile(Path path, byte[] content) throws IOException {
    this.path = path;
    if (Files.notExists(path)) {
      Disk.createOwnerOnly(path, content);
    } else {
      Disk.replaceOwnerOnly(path, content);
    }
    identity = Disk.identify(path);
    file = new RandomAccessFile(path.toFile(), "rw");
  }

  /** Writes what outlasts this process, but perhaps not a power cut. */
  void write(byte[] content) throws IOException {
    try {
      file.seek(0);
      file.write(content);
    } catch (IOException e) {
      throw Disk.failure(path, e);
    }
  }

  /** Returns once the content is on disk under the file's name. */
  void writeAndSync(byte[] content) throws IOException {
    write(content);
    sync();
    if (!Objects.equals(identity, Disk.identify(path))) {
      // As after a restore from backup. What was just written has no name.
      Disk.replaceOwnerOnly(path, content);
      file.close();
      identity = Disk.identify(path);
      file = new RandomAccessFile(path.toFile(), "rw");
    }
  }

  void sync() throws IOException {
    try {
      file.getFD().sync();
    } catch (IOException e) {
      throw Disk.failure(path, e);
    }
  }

  @Override
  public void close() throws IOException {
    file.close();
  }
}
