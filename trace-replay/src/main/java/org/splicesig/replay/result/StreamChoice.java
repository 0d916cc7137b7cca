package org.splicesig.replay.result;

/** What a server names as the stream when it signs. */
public enum StreamChoice {
  /** Each message is signed once, with its conversation as the stream. */
  CONVERSATION,
  /** Each message is signed once for each destination, with that server as the stream. */
  SERVER
}
