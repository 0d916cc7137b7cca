package org.splicesig.cosign.round;

/**
 * Handel's one message. Its level follows from the two ends' positions.
 *
 * @param aggregate the best that the sender has for its own half, by position; or its result
 * @param individual the sender's own signature
 */
public record Note<S>(Contribution<S> aggregate, S individual, State state) {
  /** What the sender needs of the receiver. */
  public enum State {
    /** Anything better than it has been sent. */
    GATHERING,
    /** Its best once more, as the sender has run out of other things to try. */
    STUCK,
    /** Nothing: the sender has the whole of the receiver's half. */
    SATISFIED,
    /** Nothing: the aggregate is the sender's result, and meets the threshold. */
    FINISHED
  }
}
