package org.splicesig.internal.io;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.FileAttribute;
import java.util.HexFormat;
import java.util.Set;
import org.splicesig.internal.crypto.Entropy;

/**
 * A file that is written under a temporary name and then renamed, so that no reader sees part of
 * it. Closing removes the temporary name, and so does the process's exit. On a file system with no
 * hard links, a crash can leave a new file empty. Not thread-safe.
 *
 * <p>{@link java.io.File#deleteOnExit} acts after every shutdown hook, so a hook can still write a
 * file. But it remembers each name for good, so it is called only once the exit has begun.
 */
public final class PendingFile implements Closeable {
  private final Path target;
  private final Path path;
  private final FileChannel channel;
  private final Thread atExit = new Thread(this::deleteOnExit, "splicesig-temporary-file");

  /** Fails now if the target's directory cannot be written. */
  public PendingFile(Path target, FileAttribute<?>... attributes) throws IOException {
    this.target = target;
    path =
        target.resolveSibling(".splicesig-" + HexFormat.of().formatHex(Entropy.bytes(8)) + ".tmp");
    try {
      Runtime.getRuntime().addShutdownHook(atExit);
    } catch (IllegalStateException exiting) {
      try {
        deleteOnExit();
      } catch (IllegalStateException | LinkageError tooLate) {
        throw new IOException("the process is exiting", tooLate);
      }
    }
    try {
      channel = FileChannel.open(path, Set.of(CREATE_NEW, WRITE), attributes);
    } catch (IOException | RuntimeException e) {
      removeHook();
      throw e;
    }
  }

  /** Returns an unbuffered stream for the content. Closing this object closes it too. */
  public OutputStream out() {
    return Channels.newOutputStream(channel);
  }

  /**
   * Syncs the content, gives the file its final name, and syncs the directory.
   *
   * @throws FileAlreadyExistsException if the name is taken and {@code replace} is false
   */
  public void publish(boolean replace) throws IOException {
    sync();
    rename(replace);
    DurableFiles.syncName(target);
  }

  /** Makes the content, but not the name, survive a power cut. */
  public void sync() throws IOException {
    channel.force(true);
  }

  /** As {@link #publish}, leaving any syncing to the caller. */
  public void rename(boolean replace) throws IOException {
    channel.close();
    if (replace) {
      Files.move(path, target, ATOMIC_MOVE);
      return;
    }
    try {
      Files.createLink(target, path); // Unlike a move, it never replaces a file.
    } catch (FileAlreadyExistsException | NoSuchFileException e) {
      throw e;
    } catch (IOException | UnsupportedOperationException noHardLinks) {
      FileChannel.open(target, CREATE_NEW, WRITE).close(); // Fails if another writer has the name.
      try {
        Files.move(path, target, ATOMIC_MOVE, REPLACE_EXISTING);
      } catch (IOException e) {
        throw DurableFiles.afterRemoving(target, e);
      }
    }
  }

  private void deleteOnExit() {
    if (path.getFileSystem().provider().getScheme().equals("file")) {
      path.toFile().deleteOnExit();
    }
  }

  @Override
  public void close() throws IOException {
    try {
      channel.close();
      Files.deleteIfExists(path);
    } finally {
      removeHook();
    }
  }

  private void removeHook() {
    try {
      Runtime.getRuntime().removeShutdownHook(atExit);
    } catch (IllegalStateException exiting) {
      // The hook has been started, and will find nothing to remove.
    }
  }
}
