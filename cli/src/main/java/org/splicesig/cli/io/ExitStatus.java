package org.splicesig.cli.io;

public final class ExitStatus {
  /** Everything was done, and everything verified is valid. */
  public static final int OK = 0;

  /** Every message has a verdict, and at least one is rejected. No error may use this status. */
  public static final int REJECTED = 1;

  /** Some of the work was not done. */
  public static final int ERROR = 2;

  private ExitStatus() {}
}
