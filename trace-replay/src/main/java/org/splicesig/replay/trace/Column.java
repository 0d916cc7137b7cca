package org.splicesig.replay.trace;

/** What a column can hold. */
public enum Column {
  /** When the row happened. It alone is required. */
  TIME,
  /** Who wrote. */
  SENDER,
  /** One or more addressees. */
  RECIPIENT,
  /** The room, thread or document. */
  CONVERSATION,
  /** The message's bytes. */
  SIZE,
  /** Whether the row is a login, a logoff or a message. */
  EVENT
}
