package org.splicesig.replay.trace;

import java.io.IOException;

/** A trace is malformed, ambiguous or past a limit. The message may quote the trace, unescaped. */
public final class TraceException extends IOException {
  private static final long serialVersionUID = 1;

  private final String remedy;

  /** Takes a one-line cause, which names the input and line, and a one-line remedy. */
  public TraceException(String cause, String remedy) {
    super(cause);
    this.remedy = remedy;
  }

  /** Returns what to do about it, in terms of the command's flags. */
  public String remedy() {
    return remedy;
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
