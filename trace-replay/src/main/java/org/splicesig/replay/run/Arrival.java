package org.splicesig.replay.run;

import org.jspecify.annotations.Nullable;
import org.splicesig.replay.traffic.Post;

/**
 * A message as it reaches a server.
 *
 * @param at when it does
 * @param from the server that it claims to come from
 * @param to the server that it reaches
 * @param id the number from which its body is generated
 * @param size its body's bytes
 * @param signature its signature
 * @param neededAt when a reader there is next online, which may be before the arrival
 * @param forged whether it must be rejected
 * @param list its messages if it is a list with a bundle, whose mean {@code size} is given
 */
@SuppressWarnings("ArrayRecordComponent") // There are millions, and none is compared.
public record Arrival(
    long at,
    int from,
    int to,
    long id,
    int size,
    byte[] signature,
    long neededAt,
    boolean forged,
    @Nullable PostList list) {
  int messages() {
    return PostList.size(list);
  }

  /** Returns how many of its messages a reader ever waits for. */
  int needed() {
    return list != null ? list.needed() : neededAt == Post.NEVER ? 0 : 1;
  }
}
