package org.splicesig.cli.io;

import static java.nio.file.StandardOpenOption.CREATE_NEW;

import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.CopyOption;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;

/** A file that is written under another name, so that one cut short never passes for whole. */
public final class Draft implements Closeable {
  private final Path target;
  private final Path path;
  private final OutputStream out;

  /** Fails now if the target's directory cannot be written. */
  public Draft(Path target) throws IOException {
    this.target = target;
    path = target.resolveSibling(".splicesig-" + UUID.randomUUID());
    path.toFile().deleteOnExit();
    out = Files.newOutputStream(path, CREATE_NEW);
  }

  public OutputStream out() {
    return out;
  }

  /** Gives the file its name. Without options, that fails if the name is taken. */
  public void publish(CopyOption... options) throws IOException {
    out.close();
    Files.move(path, target, options);
  }

  /** Deletes the file, unless it was published. */
  @Override
  public void close() throws IOException {
    out.close();
    Files.deleteIfExists(path);
  }
}
