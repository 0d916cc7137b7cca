package org.splicesig.internal;

/** Decided requests on their way to their futures, as one task for the caller's executor. */
public interface Delivery {
  /**
   * Counts the requests and frees their room, so that a callback sees both done. Called once, under
   * the queue's lock.
   */
  void release();

  /**
   * Completes the futures, with no lock held. If a callback hangs, closing calls this again from
   * another thread.
   */
  void complete();
}
