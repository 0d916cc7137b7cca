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
import org.splicesig.internal.keyfile.Disk;
import org.splicesig.internal.keyfile.TemporaryName;

/**
 * A file that is written under another name, so that one cut short never passes for whole. That
 * name is removed on closing, or when the process exits first. For one thread.
 */
public final class Draft implements Closeable {
  private final Path target;
  private final TemporaryName name;
  private final FileChannel channel;

  /** Fails now if the target's directory cannot be written. */
  public Draft(Path target) throws IOException {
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

  /** Returns the content's stream, which is unbuffered and is closed with this. */
  public OutputStream out() {
    return Channels.newOutputStream(channel);
  }

  /**
   * Makes the file whole under its name, and syncs both.
   *
   * @throws FileAlreadyExistsException if the name is taken, and not {@code replace}
   */
  public void publish(boolean replace) throws IOException {
    sync();
    rename(replace);
    Disk.syncName(target);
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
      // A move checks the name and then takes it, and so could replace a file made in between.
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
