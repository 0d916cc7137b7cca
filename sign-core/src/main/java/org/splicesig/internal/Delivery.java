package org.splicesig.internal;

/** The results for a group of requests, which one task on the caller's executor delivers. */
public interface Delivery {
  /**
   * Updates the counters and frees the requests' capacity, before any callback runs. Called once,
   * under the queue's lock.
   */
  void release();

  /**
   * Completes the futures, with no lock held. If a callback hangs, closing calls this again from
   * another thread.
   */
  void complete();
}
