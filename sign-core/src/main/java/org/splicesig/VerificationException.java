package org.splicesig;

import org.jspecify.annotations.Nullable;

/**
 * A message was not accepted: it was {@linkplain RejectedException rejected}, or is {@linkplain
 * UndecidedException undecided}. Either way, do not act on it.
 *
 * <p>These carry no stack trace, so that a flood of forgeries is cheap to refuse, and one instance
 * may fail many futures.
 */
public abstract sealed class VerificationException extends Exception
    permits RejectedException, UndecidedException {
  private static final long serialVersionUID = 1;

  VerificationException(String message, @Nullable Throwable cause) {
    super(message, cause, false, false);
  }
}
