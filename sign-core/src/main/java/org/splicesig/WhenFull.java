package org.splicesig;

/** What a queue does with a message for which it has no room. */
public enum WhenFull {
  /**
   * Makes the caller wait. It refuses instead where waiting could deadlock, which is in a stepped
   * queue and in a callback of any queue's future, and when the caller is interrupted.
   */
  BLOCK,
  /** Fails the message's future at once as overloaded. Choose this on an event loop. */
  REFUSE
}
