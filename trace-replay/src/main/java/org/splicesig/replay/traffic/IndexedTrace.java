package org.splicesig.replay.traffic;

import it.unimi.dsi.fastutil.longs.LongOpenHashSet;
import java.io.IOException;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.Trace;

/**
 * A trace's messages, indexed so that any number of copies can each be read from any point. The
 * rows are on disk, and the heap holds only the users and conversations.
 */
public final class IndexedTrace {
  /** The size of a message whose row gives none. */
  public static final int DEFAULT_SIZE = 100;

  // The layout of a row, in longs.
  private static final int SENDER_AND_SIZE = 0;
  private static final int STREAM = 1;
  private static final int READERS = 2;
  private static final int WORDS = 3;

  final PlayedTimes times;
  final Presence presence;
  private final Members members;
  private final LongFile rows = new LongFile();

  /** A count and then that many users, for each row that names its readers. */
  private final LongFile recipients = new LongFile();

  /** An index for each list of servers' domains. All random placements have the empty list. */
  private final Map<List<String>, ConversationIndex> indexes = new HashMap<>();

  private final Trace trace;
  private final BitSet logsIn = new BitSet();
  private final BitSet onlineAtFirst = new BitSet();
  private boolean namesReaders;
  private long unsized;
  private long watched;

  /** Reads a trace three times. A silence longer than {@code maxGap} is shortened to that. */
  public IndexedTrace(Trace trace, long maxGap) throws IOException {
    this.trace = trace;
    trace.forEach(this::survey);
    times = new PlayedTimes(trace.resolutionNanos(), maxGap);
    LongOpenHashSet pairs = new LongOpenHashSet();
    trace.forEach(event -> add(event, pairs));
    times.finish();
    members = new Members(trace.conversations() + 1, pairs);
    presence = presence();
  }

  private void survey(Event event) {
    namesReaders |= event.recipients().length > 0;
    if (event.sender() != Event.NONE && event.kind() != Event.Kind.MESSAGE) {
      if (!logsIn.get(event.sender()) && event.kind() == Event.Kind.LOGOFF) {
        onlineAtFirst.set(event.sender());
      }
      logsIn.set(event.sender());
    }
  }

  /** Returns whether a row names no sender, or the trace has one user and no recipients. */
  private boolean isAnonymous(Event event) {
    return event.sender() == Event.NONE || (!namesReaders && trace.users() <= 1);
  }

  /** Uses the times after ties are spread, or a coarse clock could leave a writer offline. */
  private Presence presence() throws IOException {
    Presence.Builder online = new Presence.Builder(users(), onlineAtFirst);
    long[] row = {0};
    trace.forEach(
        event -> {
          long nanos = event.kind() == Event.Kind.MESSAGE ? times.traced(row[0]++) : event.nanos();
          online.add(isAnonymous(event) ? reader() : event.sender(), event.kind(), nanos);
        });
    return online.build(times);
  }

  private void add(Event event, LongOpenHashSet pairs) {
    boolean anonymous = isAnonymous(event);
    int conversation =
        event.conversation() == Event.NONE ? trace.conversations() : event.conversation();
    if (!anonymous && event.recipients().length == 0) {
      pairs.add(Members.pair(conversation, event.sender()));
    }
    if (event.kind() != Event.Kind.MESSAGE) {
      return;
    }
    int sender = anonymous ? writer() : event.sender();
    unsized += event.size() == Event.NONE ? 1 : 0;
    times.add(event.nanos());
    rows.add((long) sender << 32 | (event.size() == Event.NONE ? DEFAULT_SIZE : event.size()));
    rows.add(event.conversation() == Event.NONE ? thread(sender, event) : conversation);
    if (anonymous) {
      watched++;
      addReaders(reader());
    } else if (event.recipients().length > 0) {
      addReaders(event.recipients());
    } else {
      rows.add(~(long) conversation);
    }
  }

  /** Returns a stream id from the set of a row's users, or -1 if the row names no recipients. */
  private long thread(int sender, Event event) {
    long thread = event.recipients().length == 0 ? -1 : StatelessRandom.mix(0, sender);
    for (int recipient : event.recipients()) {
      thread += recipient == sender ? 0 : StatelessRandom.mix(0, recipient);
    }
    return thread;
  }

  private void addReaders(int... users) {
    rows.add(recipients.size());
    recipients.add(users.length);
    for (int user : users) {
      recipients.add(user);
    }
  }

  /** Returns the trace's users, and two more for rows that name no sender. */
  int users() {
    return trace.users() + 2;
  }

  int writer() {
    return trace.users();
  }

  int reader() {
    return trace.users() + 1;
  }

  int sender(long row) {
    return (int) (rows.get(row * WORDS + SENDER_AND_SIZE) >>> 32);
  }

  int size(long row) {
    return (int) rows.get(row * WORDS + SENDER_AND_SIZE);
  }

  long stream(long row) {
    return rows.get(row * WORDS + STREAM);
  }

  /** Returns a row's readers: {@code ~conversation}, or else an index into the recipient lists. */
  long readers(long row) {
    return rows.get(row * WORDS + READERS);
  }

  int countOf(long readers) {
    return readers < 0 ? members.count((int) ~readers) : (int) recipients.get(readers);
  }

  int reader(long readers, int index) {
    return readers < 0
        ? members.get((int) ~readers, index)
        : (int) recipients.get(readers + 1 + index);
  }

  /** Returns the index, with a group for each domain or else one group, that suits these homes. */
  ConversationIndex conversationIndex(Homes homes) {
    return indexes.computeIfAbsent(
        homes.domains(),
        domains ->
            new ConversationIndex(
                members,
                presence,
                user -> domains.isEmpty() ? DestinationFinder.ANY : homes.of(user, 0)));
  }

  public Trace trace() {
    return trace;
  }

  public long messages() {
    return times.size();
  }

  /** Returns how many messages shared a tick of the trace's clock with an earlier one. */
  public long ties() {
    return times.ties;
  }

  /** Returns how many silences were shortened. */
  public long shortened() {
    return times.shortened;
  }

  /** Returns how many messages were given the default size. */
  public long unsized() {
    return unsized;
  }

  /** Returns how many messages had no sender or reader, and were given a made-up pair. */
  public long watched() {
    return watched;
  }

  /** Returns how many users have login or logoff events. */
  public int usersWithLogins() {
    return logsIn.cardinality();
  }
}
