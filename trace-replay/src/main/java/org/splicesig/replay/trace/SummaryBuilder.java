package org.splicesig.replay.trace;

import it.unimi.dsi.fastutil.HashCommon;
import it.unimi.dsi.fastutil.longs.Long2LongLinkedOpenHashMap;
import java.time.Duration;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/** Counts events, in time order, towards a {@link Summary}. */
final class SummaryBuilder implements Consumer<Event> {
  private static final long SECOND = 1_000_000_000;

  /** Bounds {@code recent}, since a coarse clock can put any number of messages in five seconds. */
  private static final int MAX_RECENT = 1_500_000;

  private final long start;
  private final BitSet senders = new BitSet();
  private final BitSet recipients = new BitSet();

  /** When each sender last wrote to each destination, oldest first, for five seconds. */
  private final Long2LongLinkedOpenHashMap recent = new Long2LongLinkedOpenHashMap();

  private long messages;
  private long logins;
  private long logoffs;
  private long sized;
  private long bytes;
  private long end;
  private long previous;
  private long ties;
  private long silence;
  private long second;
  private long inSecond;
  private long peak;
  private long within1s;
  private long within5s;

  SummaryBuilder(long start) {
    this.start = start;
    recent.defaultReturnValue(-1);
  }

  @Override
  public void accept(Event event) {
    end = event.nanos();
    switch (event.kind()) {
      case LOGIN -> logins++;
      case LOGOFF -> logoffs++;
      case MESSAGE -> {
        count(event);
        time(event.nanos());
        locate(event);
      }
    }
  }

  private void count(Event message) {
    messages++;
    if (message.sender() != Event.NONE) {
      senders.set(message.sender());
    }
    for (int recipient : message.recipients()) {
      recipients.set(recipient);
    }
    if (message.size() != Event.NONE) {
      sized++;
      bytes += message.size();
    }
  }

  private void time(long nanos) {
    if (messages > 1) {
      ties += nanos == previous ? 1 : 0;
      silence = Math.max(silence, nanos - previous);
    }
    previous = nanos;
    long now = (Math.floorMod(start, SECOND) + nanos) / SECOND;
    inSecond = now == second ? inSecond + 1 : 1;
    second = now;
    peak = Math.max(peak, inSecond);
  }

  private void locate(Event message) {
    long nanos = message.nanos();
    while (!recent.isEmpty()
        && (recent.size() >= MAX_RECENT
            || nanos - recent.get(recent.firstLongKey()) > 5 * SECOND)) {
      recent.removeFirstLong();
    }
    // Conversations are even and recipients odd, so that neither is taken for the other.
    long sender = (message.sender() + 2L) << 32;
    long key = HashCommon.murmurHash3(sender + 2L * (message.conversation() + 1));
    if (message.conversation() == Event.NONE) {
      for (int recipient : message.recipients()) {
        key += HashCommon.murmurHash3(sender + 2L * recipient + 1); // Any order gives the same sum.
      }
    }
    long last = recent.putAndMoveToLast(key, nanos);
    if (last >= 0) {
      within5s++;
      within1s += nanos - last <= SECOND ? 1 : 0;
    }
  }

  Summary summary(Trace trace, boolean dated, long skippedRows) {
    long domains =
        IntStream.range(0, trace.users())
            .mapToObj(trace::domain)
            .filter(Objects::nonNull)
            .distinct()
            .count();
    return new Summary(
        messages,
        logins,
        logoffs,
        skippedRows,
        senders.cardinality(),
        recipients.cardinality(),
        trace.users(),
        trace.conversations(),
        (int) domains,
        sized,
        bytes,
        Duration.ofNanos(start),
        dated,
        Duration.ofNanos(end),
        Duration.ofNanos(trace.resolutionNanos()),
        ties,
        Duration.ofNanos(silence),
        peak,
        within1s,
        within5s);
  }
}
