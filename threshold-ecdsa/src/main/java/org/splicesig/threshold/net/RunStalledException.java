package org.splicesig.threshold.net;

/** A run failed for a reason outside the protocol, such as a timeout. It never causes a ban. */
public final class RunStalledException extends Exception {
  private static final long serialVersionUID = 1;

  public RunStalledException(String why) {
    super(why, null, false, false);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }
}
