package org.splicesig.replay.traffic;

import it.unimi.dsi.fastutil.Arrays;
import it.unimi.dsi.fastutil.ints.Int2ObjectLinkedOpenHashMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectMap;
import it.unimi.dsi.fastutil.ints.Int2ObjectOpenHashMap;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.function.IntUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Lists a large conversation's members in the order that they are next online, from any moment. One
 * index serves every copy of a trace, and a search costs about one binary search plus the members
 * that it takes.
 *
 * <p>A session is <em>current</em> from the end of its user's previous one until its own end, so a
 * user has at most one current session at any moment. A group's sessions are sorted by their start,
 * and read as a binary tree whose root is the middle one. Each node records the span in which any
 * session at or below it is current, and a search skips the nodes whose span misses its moment.
 */
final class ConversationIndex {
  /** It is quicker to look at each member of a conversation that has no more than this. */
  private static final int SMALL = 32;

  /** Bounds the temporary files to 768 MiB. Conversations that do not fit are not indexed. */
  private static final int MAX_NODES = 1 << 25;

  // The layout of a node, in longs. The span excludes its first moment and includes its last.
  private static final int USER_AND_ORDINAL = 0;
  private static final int SPAN_FROM = 1;
  private static final int SPAN_TO = 2;
  private static final int WORDS = 3;

  /** The nodes of some of a conversation's members. */
  record Group(int from, int to) {}

  /** Takes members in the order that they are next online. */
  interface Visitor {
    /** Takes a user and the start of their current session, and returns whether to go on. */
    boolean visit(int user, long start);
  }

  private static final class Conversation {
    long sessions;
    long membersScanned;
    @Nullable Int2ObjectMap<Group> groups;
  }

  private final Members members;
  private final Presence presence;
  private final IntUnaryOperator groupOf;
  private final Int2ObjectMap<Conversation> conversations = new Int2ObjectOpenHashMap<>();
  private final LongFile nodes = new LongFile();

  /** How many nodes all searches have looked at. */
  long steps;

  ConversationIndex(Members members, Presence presence, IntUnaryOperator groupOf) {
    this.members = members;
    this.presence = presence;
    this.groupOf = groupOf;
  }

  /**
   * Returns a conversation's groups, in the order of their first members, or null if the caller
   * must scan the members. A conversation is indexed once those scans have cost as much as indexing
   * will, since a quiet one may have members with very many sessions.
   */
  @Nullable Int2ObjectMap<Group> groups(int number) {
    int count = members.count(number);
    if (count <= SMALL) {
      return null;
    }
    Conversation conversation = conversations.get(number);
    if (conversation == null) {
      conversation = new Conversation();
      for (int i = 0; i < count; i++) {
        conversation.sessions += presence.sessions(members.get(number, i));
      }
      conversations.put(number, conversation);
    }
    if (conversation.groups == null) {
      conversation.membersScanned += count;
      if (conversation.membersScanned >= conversation.sessions
          && size() + conversation.sessions <= MAX_NODES) {
        conversation.groups = index(number);
      }
    }
    return conversation.groups;
  }

  /** Visits the members who are online at {@code now} or later, until the visitor has enough. */
  void search(Group group, long now, Visitor visitor) {
    search(group.from, group.to, now, visitor);
  }

  private boolean search(int from, int to, long now, Visitor visitor) {
    if (from == to) {
      return true;
    }
    steps++;
    int node = (from + to) >>> 1;
    if (now > get(node, SPAN_TO) || now <= get(node, SPAN_FROM)) {
      return true;
    }
    if (!search(from, node, now, visitor)) {
      return false;
    }
    long session = session(node);
    boolean current = now <= presence.end(session) && now > previousEnd(node);
    return (!current || visitor.visit(user(node), presence.start(session)))
        && search(node + 1, to, now, visitor);
  }

  private Int2ObjectMap<Group> index(int conversation) {
    Int2ObjectMap<IntArrayList> users = new Int2ObjectLinkedOpenHashMap<>();
    for (int i = 0; i < members.count(conversation); i++) {
      int user = members.get(conversation, i);
      users.computeIfAbsent(groupOf.applyAsInt(user), unused -> new IntArrayList(1)).add(user);
    }
    Int2ObjectMap<Group> groups = new Int2ObjectLinkedOpenHashMap<>(users.size());
    for (Int2ObjectMap.Entry<IntArrayList> group : users.int2ObjectEntrySet()) {
      groups.put(group.getIntKey(), add(group.getValue()));
    }
    return groups;
  }

  private Group add(IntArrayList users) {
    int from = size();
    for (int i = 0; i < users.size(); i++) {
      int user = users.getInt(i);
      for (int ordinal = 0; ordinal < presence.sessions(user); ordinal++) {
        nodes.add((long) user << 32 | ordinal);
        nodes.add(0);
        nodes.add(0);
      }
    }
    Arrays.quickSort(
        from,
        size(),
        (a, b) -> Long.compare(presence.start(session(a)), presence.start(session(b))),
        (a, b) -> {
          long first = get(a, USER_AND_ORDINAL);
          set(a, USER_AND_ORDINAL, get(b, USER_AND_ORDINAL));
          set(b, USER_AND_ORDINAL, first);
        });
    setSpans(from, size());
    return new Group(from, size());
  }

  /** Sets the spans of a range's nodes, and returns its root, or -1 if it is empty. */
  private int setSpans(int from, int to) {
    if (from == to) {
      return -1;
    }
    int node = (from + to) >>> 1;
    set(node, SPAN_FROM, previousEnd(node));
    set(node, SPAN_TO, presence.end(session(node)));
    for (int child : new int[] {setSpans(from, node), setSpans(node + 1, to)}) {
      if (child >= 0) {
        set(node, SPAN_FROM, Math.min(get(node, SPAN_FROM), get(child, SPAN_FROM)));
        set(node, SPAN_TO, Math.max(get(node, SPAN_TO), get(child, SPAN_TO)));
      }
    }
    return node;
  }

  private int user(int node) {
    return (int) (get(node, USER_AND_ORDINAL) >>> 32);
  }

  private long session(int node) {
    return presence.firstSession(user(node)) + (int) get(node, USER_AND_ORDINAL);
  }

  private long previousEnd(int node) {
    boolean first = (int) get(node, USER_AND_ORDINAL) == 0;
    return first ? Long.MIN_VALUE : presence.end(session(node) - 1);
  }

  private int size() {
    return (int) (nodes.size() / WORDS);
  }

  private long get(int node, int word) {
    return nodes.get((long) node * WORDS + word);
  }

  private void set(int node, int word, long value) {
    nodes.set((long) node * WORDS + word, value);
  }
}
