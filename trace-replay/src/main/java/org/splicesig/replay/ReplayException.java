package org.splicesig.replay;

import java.io.IOException;
import org.splicesig.replay.run.ReplayFailure;

/** A replay could not be made, or ended with a wrong verdict or a failed service. */
public final class ReplayException extends IOException {
  private static final long serialVersionUID = 1;

  ReplayException(String message) {
    super(message);
  }

  ReplayException(ReplayFailure failure) {
    super(failure.getMessage(), failure.getCause());
  }
}
