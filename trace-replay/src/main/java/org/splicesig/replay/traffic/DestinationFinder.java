package org.splicesig.replay.traffic;

import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;

/** Finds the servers that a message goes to, and when each next has a reader online. */
final class DestinationFinder {
  static final int ANY = -1;

  /** Larger conversations are grouped by server, as a scan for each message would be quadratic. */
  private static final int LARGE = 32;

  private static final int MAX_REMEMBERED_MEMBERS = 1 << 20;
  private static final long UNSEEN = -1;

  private final IndexedTrace indexedTrace;
  private final Homes homes;
  private final IntArrayList found = new IntArrayList();
  private final long[] onlineAt;
  private final Map<Long, ServerGroup[]> groups = new LinkedHashMap<>(16, 0.75f, true);
  private long remembered;

  DestinationFinder(IndexedTrace indexedTrace, Homes homes) {
    this.indexedTrace = indexedTrace;
    this.homes = homes;
    onlineAt = new long[homes.servers()];
    Arrays.fill(onlineAt, UNSEEN);
  }

  /** Finds and counts a row's destinations, except {@code home}. {@code only} may select one. */
  int find(long row, long copy, int home, int only) {
    for (int i = 0; i < found.size(); i++) {
      onlineAt[found.getInt(i)] = UNSEEN;
    }
    found.clear();
    long now = indexedTrace.times.of(row);
    long readers = indexedTrace.readers(row);
    int count = indexedTrace.countOf(readers);
    if (homes.isOneService()) {
      note(home, Post.NEVER);
      for (int i = 0; i < count && onlineAt[home] != now; i++) {
        int user = indexedTrace.reader(readers, i);
        if (user != indexedTrace.sender(row)) {
          long session = indexedTrace.presence.session(user, now);
          note(home, Math.max(now, indexedTrace.presence.start(session)));
        }
      }
      return 1;
    }
    if (readers < 0 && count > LARGE && only == ANY) {
      for (ServerGroup group : groups(readers, copy)) {
        if (group.server != home) {
          note(group.server, group.onlineAt(now));
        }
      }
      return found.size();
    }
    for (int i = 0; i < count && (only == ANY || onlineAt[only] != now); i++) {
      int user = indexedTrace.reader(readers, i);
      int server = homes.of(user, copy);
      if (server != home && (only == ANY || server == only) && onlineAt[server] != now) {
        note(
            server,
            Math.max(now, indexedTrace.presence.start(indexedTrace.presence.session(user, now))));
      }
    }
    return found.size();
  }

  private void note(int server, long at) {
    if (onlineAt[server] == UNSEEN) {
      found.add(server);
      onlineAt[server] = at;
    } else {
      onlineAt[server] = Math.min(onlineAt[server], at);
    }
  }

  int[] servers() {
    return found.toIntArray();
  }

  /** Returns the played time from which a server that was found has a reader online. */
  long onlineAt(int server) {
    return onlineAt[server];
  }

  private ServerGroup[] groups(long readers, long copy) {
    ServerGroup[] known = groups.get(StatelessRandom.mix(readers, copy));
    if (known != null) {
      return known;
    }
    for (Iterator<ServerGroup[]> eldest = groups.values().iterator();
        remembered > MAX_REMEMBERED_MEMBERS;
        eldest.remove()) {
      remembered -= weight(eldest.next());
    }
    Map<Integer, ServerGroup> byServer = new LinkedHashMap<>();
    for (int i = 0; i < indexedTrace.countOf(readers); i++) {
      int user = indexedTrace.reader(readers, i);
      byServer.computeIfAbsent(homes.of(user, copy), ServerGroup::new).users.add(user);
    }
    ServerGroup[] made = byServer.values().toArray(ServerGroup[]::new);
    groups.put(StatelessRandom.mix(readers, copy), made);
    remembered += weight(made);
    return made;
  }

  /** Estimates memory in members, counting each server's group as 24 members of overhead. */
  private static long weight(ServerGroup[] conversation) {
    return Arrays.stream(conversation).mapToLong(group -> group.users.size() + 24).sum();
  }

  /** A large conversation's members on one server. They are scanned once for each session. */
  private final class ServerGroup {
    final int server;
    final IntArrayList users = new IntArrayList(1);

    // The next stretch in which somebody is online. A copy's time only moves forward.
    private long from;
    private long until = -1;

    ServerGroup(int server) {
      this.server = server;
    }

    long onlineAt(long now) {
      if (now > until) {
        from = Post.NEVER;
        until = Post.NEVER;
        for (int i = 0; i < users.size(); i++) {
          long session = indexedTrace.presence.session(users.getInt(i), now);
          long start = Math.max(now, indexedTrace.presence.start(session));
          if (session >= 0
              && (start < from || (start == from && indexedTrace.presence.end(session) > until))) {
            from = start;
            until = indexedTrace.presence.end(session);
          }
        }
      }
      return Math.max(now, from);
    }
  }
}
