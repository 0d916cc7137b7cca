package org.splicesig.replay;

import java.io.IOException;

/** A replay could not be made, or ended with a wrong verdict or a failed service. */
public final class ReplayException extends IOException {
  private static final long serialVersionUID = 1;

  ReplayException(String message) {
    super(message);
  }
}
