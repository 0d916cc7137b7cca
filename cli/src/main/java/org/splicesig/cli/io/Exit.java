package org.splicesig.cli.io;

/** Exit statuses. */
public final class Exit {
  /** Everything was done, and everything verified is valid. */
  public static final int OK = 0;

  /** Every message has a verdict, and at least one is a rejection. Nothing else may give this. */
  public static final int REJECTED = 1;

  /** Some of the work was not done. */
  public static final int ERROR = 2;

  private Exit() {}
}
