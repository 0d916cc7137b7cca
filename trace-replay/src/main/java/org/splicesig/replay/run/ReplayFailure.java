package org.splicesig.replay.run;

import org.jspecify.annotations.Nullable;

/** Ends a replay whose figures would mean nothing, such as after a wrong verdict. */
public final class ReplayFailure extends RuntimeException {
  private static final long serialVersionUID = 1;

  public ReplayFailure(String message) {
    super(message);
  }

  static ReplayFailure because(String what, @Nullable Throwable cause) {
    ReplayFailure failure =
        new ReplayFailure(cause == null ? what : what + ": " + cause.getMessage());
    failure.initCause(cause);
    return failure;
  }
}
