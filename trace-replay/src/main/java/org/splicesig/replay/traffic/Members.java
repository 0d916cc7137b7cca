package org.splicesig.replay.traffic;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.util.Arrays;

/** The users of each conversation: all who write or log in there, at any time in the trace. */
final class Members {
  private final int[] first;
  private final int[] users;

  /** Takes the memberships, each packed by {@link #pair}. */
  Members(int conversations, LongOpenHashSet pairs) {
    long[] sorted = pairs.toLongArray();
    Arrays.sort(sorted);
    first = new int[conversations + 1];
    users = new int[sorted.length];
    for (int i = 0; i < sorted.length; i++) {
      first[(int) (sorted[i] >>> 32) + 1]++;
      users[i] = (int) sorted[i];
    }
    Arrays.parallelPrefix(first, Integer::sum);
  }

  static long pair(int conversation, int user) {
    return (long) conversation << 32 | user;
  }

  int count(int conversation) {
    return first[conversation + 1] - first[conversation];
  }

  int get(int conversation, int index) {
    return users[first[conversation] + index];
  }
}
