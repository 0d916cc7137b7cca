package org.splicesig;

/** What a queue does with a message for which it has no room. */
public enum WhenFull {
  /**
   * Makes the caller wait for room. The message is refused instead if the caller is interrupted, or
   * if waiting could deadlock: in a stepped queue, or in a callback of any queue's future.
   */
  BLOCK,
  /** Fails the message's future at once as overloaded. Choose this on an event loop. */
  REFUSE
}
