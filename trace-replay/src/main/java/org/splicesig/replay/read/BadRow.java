package org.splicesig.replay.read;

/** One row cannot be read, though the next may be. */
final class BadRow extends Exception {
  private static final long serialVersionUID = 1;

  private final String remedy;

  BadRow(String problem) {
    this(problem, "Correct the row");
  }

  /** The remedy is the start of a sentence, which goes on to offer skipping. */
  BadRow(String problem, String remedy) {
    super(problem, null, false, false);
    this.remedy = remedy;
  }

  String remedy() {
    return remedy;
  }
}
