package org.splicesig.replay.traffic;

import static java.nio.file.StandardOpenOption.DELETE_ON_CLOSE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;

/** Temporary files. */
public final class ReplayTempFiles {
  private ReplayTempFiles() {}

  /** Opens an empty, owner-only file that is deleted when it is closed or the process ends. */
  public static FileChannel open() throws IOException {
    return FileChannel.open(Files.createTempFile("splicesig-", null), READ, WRITE, DELETE_ON_CLOSE);
  }
}
