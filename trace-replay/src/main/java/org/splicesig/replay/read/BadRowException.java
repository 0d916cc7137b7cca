package org.splicesig.replay.read;

/** One row cannot be read, though the next may be. */
final class BadRowException extends Exception {
  private static final long serialVersionUID = 1;

  private final String remedy;

  BadRowException(String problem) {
    this(problem, "Correct the row");
  }

  /** The remedy has no full stop, because the advice to skip bad rows is appended to it. */
  BadRowException(String problem, String remedy) {
    super(problem, null, false, false);
    this.remedy = remedy;
  }

  String remedy() {
    return remedy;
  }
}
