package org.splicesig.cosign.round;

/**
 * Handel's only message, called a note. Sender's and receiver's positions determine its level.
 *
 * @param aggregate the best sum of the sender's half, or its result; signers are overlay positions
 * @param individual the sender's own signature
 */
public record HandelMessage<S>(Contribution<S> aggregate, S individual, State state) {
  /** What the sender needs of the receiver. */
  public enum State {
    /** The sender wants any sum larger than those it has been sent. */
    GATHERING,
    /** The sender has nothing new to send, and wants the receiver's best sum again. */
    STUCK,
    /** Nothing: the sender has the whole of the receiver's half. */
    SATISFIED,
    /** Nothing: the aggregate is the sender's result, and meets the threshold. */
    FINISHED
  }
}
