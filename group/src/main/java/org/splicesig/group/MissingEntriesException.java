package org.splicesig.group;

/** Thrown when a member needs history entries that a proposal lacks. The head is not refused. */
public final class MissingEntriesException extends Exception {
  private static final long serialVersionUID = 1;

  private final int from;

  public MissingEntriesException(int from) {
    super("this member needs the entries from index " + from, null, false, false);
    this.from = from;
  }

  /** Returns the index of the first entry to include when proposing the same head again. */
  public int from() {
    return from;
  }
}
