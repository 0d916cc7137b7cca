package org.splicesig;

import org.jspecify.annotations.Nullable;

/** No verdict was reached. The message may be genuine: keep it, and submit it again later. */
public final class UndecidedException extends VerificationException {
  private static final long serialVersionUID = 1;

  /** Why no verdict was reached. Later releases may add reasons. */
  public enum Reason {
    /** There was no room for the message. */
    OVERLOADED,
    /** The signer's keys could not be looked up in time. */
    KEY_LOOKUP_FAILED,
    /** The verifier was closed. */
    CLOSED,
    /** The check itself could not be made; see the cause. */
    UNAVAILABLE,
    /** A remote verifier refused the credentials or the request. Retrying will not help. */
    DENIED
  }

  private final Reason reason;

  /** Creates a failure, with a message for people to read. */
  public UndecidedException(Reason reason, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.reason = reason;
  }

  /** Returns why no verdict was reached. */
  public Reason reason() {
    return reason;
  }
}
