package org.splicesig.verify;

/** When a queue spends a public-key check on a message that nobody has forced. */
public enum Policy {
  /** Whenever a worker is idle. Latency is lowest, and checks are shared more as the load grows. */
  EAGER,
  /** Only after {@code maxDelay}, or when the queue is over capacity. Makes the fewest checks. */
  DEFERRED,
  /**
   * Eagerly, and ignoring splices: each distinct head's own seal is checked. Verdicts then equal
   * the standalone verifier's even if a dishonest signer vouches for a bad seal of its own.
   */
  STRICT
}
