package org.splicesig.replay.traffic;

import java.util.Arrays;
import java.util.BitSet;
import org.splicesig.replay.trace.Event;

/**
 * When each user is online: from a login to a logoff, and from a minute before each of the user's
 * messages to a minute after it or an earlier logoff. Sessions are computed on the trace's own
 * clock, so that playing faster does not keep everybody online.
 */
final class Presence {
  private static final long MINUTE = 60_000_000_000L;
  private static final long NONE = Long.MIN_VALUE;

  // Sessions, grouped by user and in time order: those of user u begin at first[u].
  private final LongFile starts = new LongFile();
  private final LongFile ends = new LongFile();
  private final long[] first;

  private Presence(int users) {
    first = new long[users + 1];
  }

  /** Returns the first time, from {@code nanos} on, at which a user is online. */
  long onlineAt(int user, long nanos) {
    long session = ends.search(first[user], first[user + 1], nanos);
    return session == first[user + 1] ? Post.NEVER : Math.max(nanos, start(session));
  }

  /** Returns the number of a user's first session. The others follow it in time order. */
  long firstSession(int user) {
    return first[user];
  }

  long sessions(int user) {
    return first[user + 1] - first[user];
  }

  long start(long session) {
    return starts.get(session);
  }

  long end(long session) {
    return ends.get(session);
  }

  /** Collects sessions from events in time order. */
  static final class Builder {
    private final long[] start;
    private final long[] end;

    /** A user, a start and an end for each session, in the order that they closed. */
    private final LongFile closed = new LongFile();

    Builder(int users, BitSet onlineAtFirst) {
      start = new long[users];
      end = new long[users];
      Arrays.fill(start, NONE);
      onlineAtFirst.stream().forEach(user -> open(user, 0, Post.NEVER));
    }

    void add(int user, Event.Kind kind, long nanos) {
      switch (kind) {
        case MESSAGE -> open(user, nanos - MINUTE, nanos + MINUTE);
        case LOGIN -> open(user, nanos, Post.NEVER);
        case LOGOFF -> end[user] = Math.max(start[user], Math.min(end[user], nanos));
      }
    }

    private void open(int user, long from, long until) {
      if (from > end[user]) {
        close(user);
      }
      start[user] = start[user] == NONE ? from : Math.min(start[user], from);
      end[user] = Math.max(end[user], until);
    }

    private void close(int user) {
      if (start[user] != NONE) {
        closed.add(user);
        closed.add(start[user]);
        closed.add(end[user]);
        start[user] = NONE;
      }
    }

    /** Returns the sessions in played time, after a counting sort by user. */
    Presence build(PlayedTimes times) {
      for (int user = 0; user < start.length; user++) {
        close(user);
      }
      Presence presence = new Presence(start.length);
      for (long i = 0; i < closed.size(); i += 3) {
        presence.first[(int) closed.get(i) + 1]++;
        presence.starts.add(0);
        presence.ends.add(0);
      }
      Arrays.parallelPrefix(presence.first, Long::sum);
      long[] next = presence.first.clone();
      for (long i = 0; i < closed.size(); i += 3) {
        int user = (int) closed.get(i);
        long session = next[user]++;
        long until = closed.get(i + 2);
        // Searches need the ends in order, but a logoff can precede its tick's spread messages.
        long earliest = session == presence.first[user] ? 0 : presence.end(session - 1);
        presence.starts.set(session, times.playedAt(closed.get(i + 1)));
        presence.ends.set(
            session, Math.max(earliest, until == Post.NEVER ? until : times.playedAt(until)));
      }
      return presence;
    }
  }
}
