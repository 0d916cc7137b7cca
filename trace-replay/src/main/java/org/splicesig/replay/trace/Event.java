package org.splicesig.replay.trace;

/**
 * One row of a trace. Users and conversations are numbered from 0, with no gaps.
 *
 * @param nanos the time since the trace's first event
 * @param kind what happened
 * @param sender who wrote, logged in or logged off; {@link #NONE} if the trace does not say
 * @param recipients the distinct users that the row addresses, if any; not to be changed
 * @param conversation the room, thread or document, or {@link #NONE}
 * @param size the message's bytes, or {@link #NONE}
 */
@SuppressWarnings("ArrayRecordComponent") // There are millions, and none is compared.
public record Event(
    long nanos, Kind kind, int sender, int[] recipients, int conversation, int size) {
  /** Stands for a field that the row does not have. */
  public static final int NONE = -1;

  /** What a row records. */
  public enum Kind {
    /** The sender wrote a message. */
    MESSAGE,
    /** The sender came online. */
    LOGIN,
    /** The sender went offline. */
    LOGOFF
  }
}
