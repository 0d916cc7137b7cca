package org.splicesig.internal.keyfile;

import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HexFormat;
import org.splicesig.internal.crypto.Entropy;

/**
 * An unused name beside a file. Whatever has it is removed on closing, or when the process exits
 * first, as on SIGTERM. Not thread-safe.
 *
 * <p>{@link java.io.File#deleteOnExit} acts after every shutdown hook, so a hook can still write a
 * file. But it remembers each name for good, so it is called only once the exit has begun.
 */
public final class TemporaryName implements Closeable {
  private final Path path;
  private final Thread atExit = new Thread(this::deleteOnExit, "splicesig-temporary-file");

  /** Chooses a name in the same directory, and creates nothing. */
  public TemporaryName(Path beside) throws IOException {
    path =
        beside.resolveSibling(".splicesig-" + HexFormat.of().formatHex(Entropy.bytes(8)) + ".tmp");
    try {
      Runtime.getRuntime().addShutdownHook(atExit);
    } catch (IllegalStateException exiting) {
      try {
        deleteOnExit();
      } catch (IllegalStateException | LinkageError tooLate) {
        throw new IOException("the process is exiting", tooLate);
      }
    }
  }

  public Path path() {
    return path;
  }

  private void deleteOnExit() {
    if (path.getFileSystem().provider().getScheme().equals("file")) {
      path.toFile().deleteOnExit();
    }
  }

  @Override
  public void close() throws IOException {
    try {
      Files.deleteIfExists(path);
    } finally {
      try {
        Runtime.getRuntime().removeShutdownHook(atExit);
      } catch (IllegalStateException exiting) {
        // The hook has been started, and will find nothing to remove.
      }
    }
  }
}
