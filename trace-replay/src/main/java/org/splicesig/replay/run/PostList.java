package org.splicesig.replay.run;

import org.jspecify.annotations.Nullable;

/**
 * The messages of one bundle. A single {@code Post} stands for them all: it has their mean size,
 * and the earliest time at which any is needed.
 *
 * @param sentAt when each message was sent
 * @param needed how many of them a reader ever waits for
 */
@SuppressWarnings("ArrayRecordComponent") // None is compared.
public record PostList(long[] sentAt, int needed) {
  /** Returns the messages of a list, or 1 for a message that is in none. */
  static int size(@Nullable PostList list) {
    return list == null ? 1 : list.sentAt.length;
  }
}
