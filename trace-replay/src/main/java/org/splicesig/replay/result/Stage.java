package org.splicesig.replay.result;

/** One of a server's two queues. */
public enum Stage {
  /** Signing its own users' messages. */
  SIGNING,
  /** Verifying its peers' messages. */
  VERIFYING
}
