package org.splicesig.internal.io;

import java.nio.file.AccessDeniedException;
import java.nio.file.FileSystemException;
import java.nio.file.NoSuchFileException;
import java.nio.file.NotDirectoryException;
import java.util.Objects;

/** Puts exceptions into words, for messages. */
public final class Failures {
  private Failures() {}

  /** Returns the reason without the path, which is often a file exception's whole message. */
  public static String reason(Throwable e) {
    if (e instanceof NoSuchFileException) {
      return "no such file or directory";
    }
    if (e instanceof AccessDeniedException) {
      return "permission denied";
    }
    if (e instanceof NotDirectoryException) {
      return "not a directory";
    }
    String reason = e instanceof FileSystemException file ? file.getReason() : e.getMessage();
    return Objects.requireNonNullElse(reason, e.getClass().getSimpleName());
  }

  /**
   * Returns the innermost cause's message, for libraries that wrap the reason in several layers.
   */
  public static String rootMessage(Throwable e) {
    Throwable cause = e.getCause();
    return cause != null
        ? rootMessage(cause)
        : Objects.requireNonNullElse(e.getMessage(), e.toString());
  }
}
