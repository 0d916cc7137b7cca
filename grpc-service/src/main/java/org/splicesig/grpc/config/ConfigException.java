package org.splicesig.grpc.config;

import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import org.splicesig.internal.io.Failures;

/** A configuration fault. The message gives the cause, and may give a remedy on a second line. */
final class ConfigException extends IOException {
  private static final long serialVersionUID = 1;

  ConfigException(String message) {
    super(message);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  /** Returns a readable cause. A name that exists already is in the way of a new directory. */
  static String reason(Throwable e) {
    return e instanceof FileAlreadyExistsException ? "not a directory" : Failures.reason(e);
  }
}
