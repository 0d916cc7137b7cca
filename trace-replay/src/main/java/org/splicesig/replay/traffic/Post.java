package org.splicesig.replay.traffic;

/**
 * A message as its sender's server sees it.
 *
 * @param at when it is sent, in nanoseconds since the replay began
 * @param id a unique number, from which its body is generated
 * @param home the sender's server
 * @param stream its conversation, or after {@link #onlyFor} its destination
 * @param size its body's bytes
 * @param to the other servers that have a reader of it, or the only server if there is just one
 * @param neededAt for each of those, when a reader there is next online, or {@link #NEVER}
 */
@SuppressWarnings("ArrayRecordComponent") // There are millions, and none is compared.
public record Post(long at, long id, int home, long stream, int size, int[] to, long[] neededAt) {
  public static final long NEVER = Long.MAX_VALUE;

  /** Returns the message as it is signed for one of its destinations alone. */
  public Post onlyFor(int destination) {
    return new Post(
        at,
        id,
        home,
        to[destination],
        size,
        new int[] {to[destination]},
        new long[] {neededAt[destination]});
  }
}
