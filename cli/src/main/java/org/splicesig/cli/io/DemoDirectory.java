package org.splicesig.cli.io;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A temporary directory of plain files, deleted on closing or when the process exits. */
public final class DemoDirectory implements AutoCloseable {
  private final Path directory;
  private final Thread atExit = new Thread(this::removeQuietly, "splicesig-demo-cleanup");

  public DemoDirectory(String purpose) throws CommandException {
    try {
      directory = Files.createTempDirectory("splicesig-" + purpose + "-");
    } catch (IOException e) {
      throw CommandException.writing("in " + System.getProperty("java.io.tmpdir"), e);
    }
    Runtime.getRuntime().addShutdownHook(atExit);
  }

  public Path directory() {
    return directory;
  }

  @Override
  public void close() throws IOException {
    try {
      Runtime.getRuntime().removeShutdownHook(atExit);
    } catch (IllegalStateException exiting) {
      return; // The hook removes the directory.
    }
    remove();
  }

  private void remove() throws IOException {
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.toList()) {
        Files.delete(file);
      }
    }
    Files.delete(directory);
  }

  private void removeQuietly() {
    try {
      remove();
    } catch (IOException e) {
      // The process is exiting, so the failure cannot be reported.
    }
  }
}
