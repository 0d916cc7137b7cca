package org.splicesig.replay.traffic;

import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.traffic.ConversationIndex.Group;

/**
 * Finds the servers that a message goes to, and when each next has a reader online.
 *
 * <p>A large conversation costs a search of its {@link ConversationIndex}. With servers by domain,
 * that has a group for each server, and the group's first member gives the answer. Users placed at
 * random move in each copy, so they form one group, which is read until every server has been met.
 * For n servers that takes about n ln n members, however many the conversation has.
 */
final class DestinationFinder {
  static final int ANY = -1;

  private static final long UNSEEN = -1;

  private final IndexedTrace indexedTrace;
  private final Homes homes;
  private final ConversationIndex index;
  private final int only;
  private final IntArrayList found = new IntArrayList();

  /** A time for each server found. The others have {@link #UNSEEN}, which precedes every time. */
  private final long[] onlineAt;

  // The message that was last looked up.
  private long row;
  private long copy;
  private @Nullable Int2ObjectMap<Group> groups;
  private int sender;
  private long now;

  /** How many of the servers found still lack a time, during a search of the index. */
  private int untimed;

  /** Finds every destination, unless {@code only} selects one. */
  DestinationFinder(IndexedTrace indexedTrace, Homes homes, int only) {
    this.indexedTrace = indexedTrace;
    this.homes = homes;
    this.only = only;
    index = indexedTrace.conversationIndex(homes);
    onlineAt = new long[homes.servers()];
    Arrays.fill(onlineAt, UNSEEN);
  }

  /** Returns whether a row goes to the selected server. */
  boolean reaches(long row, long copy) {
    if (homes.isOneService()) {
      return true;
    }
    long readers = indexedTrace.readers(row);
    Int2ObjectMap<Group> byServer = homes.isRandom() ? null : groups(readers);
    boolean hasReader = byServer != null && byServer.containsKey(only);
    int count = byServer == null ? indexedTrace.countOf(readers) : 0;
    for (int i = 0; i < count && !hasReader; i++) {
      hasReader = homes.of(indexedTrace.reader(readers, i), copy) == only;
    }
    return hasReader && homes.of(indexedTrace.sender(row), copy) != only;
  }

  /**
   * Returns a row's destinations, in the order of their first readers. If a server is selected, the
   * row must reach it.
   */
  int[] find(long row, long copy, int home) {
    for (int i = 0; i < found.size(); i++) {
      onlineAt[found.getInt(i)] = UNSEEN;
    }
    found.clear();
    this.row = row;
    this.copy = copy;
    long readers = indexedTrace.readers(row);
    groups = groups(readers);
    if (only != ANY) {
      add(only);
    } else if (homes.isOneService()) {
      add(home);
    } else if (groups != null && !homes.isRandom()) {
      groups.keySet().forEach((int server) -> addOther(server, home));
    } else {
      int count = indexedTrace.countOf(readers);
      for (int i = 0; i < count && found.size() < homes.servers() - 1; i++) {
        addOther(homes.of(indexedTrace.reader(readers, i), copy), home);
      }
    }
    return found.toIntArray();
  }

  /** Works out {@link #onlineAt} for the destinations that were last found. */
  void findTimes() {
    sender = indexedTrace.sender(row);
    now = indexedTrace.times.of(row);
    Int2ObjectMap<Group> indexed = groups;
    if (indexed == null) {
      scan(indexedTrace.readers(row));
    } else if (!homes.isRandom()) {
      found.forEach((int server) -> search(indexed.get(server), 1));
    } else if (!found.isEmpty()) {
      search(indexed.get(ANY), found.size());
    }
  }

  /** Returns the played time from which a server that was found has a reader online. */
  long onlineAt(int server) {
    return onlineAt[server];
  }

  private @Nullable Int2ObjectMap<Group> groups(long readers) {
    return readers < 0 ? index.groups((int) ~readers) : null;
  }

  private void add(int server) {
    found.add(server);
    onlineAt[server] = Post.NEVER;
  }

  private void addOther(int server, int home) {
    if (server != home && onlineAt[server] == UNSEEN) {
      add(server);
    }
  }

  /** Looks at each reader, until every destination has one online. */
  private void scan(long readers) {
    int count = indexedTrace.countOf(readers);
    for (int i = 0, online = 0; i < count && online < found.size(); i++) {
      int user = indexedTrace.reader(readers, i);
      int server = homes.of(user, copy);
      if (user != sender && onlineAt[server] > now) {
        onlineAt[server] = Math.min(onlineAt[server], indexedTrace.presence.onlineAt(user, now));
        online += onlineAt[server] == now ? 1 : 0;
      }
    }
  }

  /** Reads a group until this many destinations have their times. */
  private void search(Group group, int destinations) {
    untimed = destinations;
    index.search(group, now, this::takeTime);
  }

  private boolean takeTime(int user, long start) {
    int server = homes.of(user, copy);
    if (user != sender && onlineAt[server] == Post.NEVER) {
      onlineAt[server] = Math.max(now, start);
      untimed--;
    }
    return untimed > 0;
  }
}
