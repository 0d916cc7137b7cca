package org.splicesig.cli.io;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE_NEW;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.splicesig.internal.keyfile.DurableFiles;
import org.splicesig.internal.keyfile.TemporaryName;

/**
 * A file that is written under a temporary name and then renamed, so that no reader sees part of
 * it. Closing, or the process's exit, removes the temporary name. Not thread-safe.
 */
public final class AtomicOutputFile implements Closeable {
  private final Path target;
  private final TemporaryName name;
  private final FileChannel channel;

  /** Fails now if the target's directory cannot be written. */
  public AtomicOutputFile(Path target) throws IOException {
    this.target = target;
    name = new TemporaryName(target);
    try {
      channel = FileChannel.open(name.path(), CREATE_NEW, WRITE);
    } catch (IOException e) {
      try (name) {
        throw e;
      }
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
    channel.force(false);
  }

  /** As {@link #publish}, leaving any syncing to the caller. */
  public void rename(boolean replace) throws IOException {
    channel.close();
    if (replace) {
      Files.move(name.path(), target, ATOMIC_MOVE);
      return;
    }
    try {
      // A link fails atomically if the name is taken. A move could replace a file just created.
      Files.createLink(target, name.path());
    } catch (IOException | UnsupportedOperationException takenOrNoHardLinks) {
      Files.move(name.path(), target);
    }
  }

  @Override
  public void close() throws IOException {
    try (name) {
      channel.close();
    }
  }
}
