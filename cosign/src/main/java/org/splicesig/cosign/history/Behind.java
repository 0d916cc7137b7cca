package org.splicesig.cosign.history;

/** A member lacks entries that the proposal did not carry, and has decided nothing. */
public final class Behind extends Exception {
  private static final long serialVersionUID = 1;

  private final int from;

  /** Creates a request for entries, without a stack trace. */
  public Behind(int from) {
    super("this member needs the entries from index " + from, null, false, false);
    this.from = from;
  }

  /** Returns the index of the first entry to send with the same head. */
  public int from() {
    return from;
  }
}
