package org.splicesig.verify;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Limit;

/**
 * The waiting heads under each tag, and under null all of them. Forcing a message forces its head
 * in its peer's turn, so it is tickets that are filed.
 *
 * <p>The heads filed between two forces of a tag are a cohort. A force is over when its cohort and
 * all earlier ones are empty, so forcing again costs nothing for the heads that are already forced.
 */
final class Tags {
  /** As if each filing were alone under its tag. */
  private static final int FILING_BYTES = 480;

  /** A ticket's place in a cohort. */
  static final class Filing extends Line.Item<Filing> {
    private final Ticket ticket;
    private final Cohort cohort;

    /** The requests that brought it. */
    private int users;

    private Filing(Ticket ticket, Cohort cohort) {
      this.ticket = ticket;
      this.cohort = cohort;
    }

    /** Returns what the filing costs if only one request uses it, and otherwise zero. */
    int bytesIfSole() {
      return users == 1 && cohort.tag != null ? FILING_BYTES + Limit.bytesOf(cohort.tag) : 0;
    }
  }

  private static final class Cohort {
    private final @Nullable String tag;
    private Map<Ticket, Filing> filings = new LinkedHashMap<>(2);
    private int mostFilings;

    /** Not null once forced, when it takes no more heads. */
    private @Nullable CompletableFuture<Void> over;

    private Cohort(@Nullable String tag) {
      this.tag = tag;
    }
  }

  /** Oldest first. Neither a deque nor its first cohort is ever empty. */
  private final Map<String, Deque<Cohort>> cohorts = new HashMap<>();

  /**
   * Kept apart, because a null key would spoil the ordering that guards the map from collisions.
   */
  private final Deque<Cohort> all = new ArrayDeque<>();

  private final Consumer<CompletableFuture<Void>> onOver;

  Tags(Consumer<CompletableFuture<Void>> onOver) {
    this.onOver = onOver;
  }

  /** Files a ticket for one more request. */
  Filing file(@Nullable String tag, Ticket ticket) {
    Deque<Cohort> line =
        tag == null ? all : cohorts.computeIfAbsent(tag, absent -> new ArrayDeque<>(1));
    if (line.isEmpty() || line.getLast().over != null) {
      line.add(new Cohort(tag));
    }
    Cohort cohort = line.getLast();
    Filing filing = cohort.filings.get(ticket);
    if (filing == null) {
      filing = new Filing(ticket, cohort);
      cohort.filings.put(ticket, filing);
      ticket.filings.add(filing);
    }
    filing.users++;
    return filing;
  }

  /** Forces a tag's heads. Returns the future to be passed to {@code onOver}, if any head waits. */
  @Nullable CompletableFuture<Void> force(@Nullable String tag, Consumer<Ticket> force) {
    Cohort last = line(tag).peekLast();
    if (last != null && last.over == null) {
      last.over = new CompletableFuture<>();
      last.filings.keySet().forEach(force);
    }
    return last == null ? null : last.over;
  }

  /** Undoes {@link #file}. */
  void release(Filing filing) {
    if (--filing.users == 0) {
      remove(filing);
    }
  }

  void remove(Ticket ticket) {
    for (Filing filing; (filing = ticket.filings.oldest()) != null; ) {
      remove(filing);
    }
  }

  private void remove(Filing filing) {
    Cohort cohort = filing.cohort;
    filing.ticket.filings.remove(filing);
    cohort.mostFilings = Math.max(cohort.mostFilings, cohort.filings.size());
    cohort.filings.remove(filing.ticket);
    if (cohort.filings.size() < cohort.mostFilings / 16) {
      cohort.filings = new LinkedHashMap<>(cohort.filings); // A map's table never shrinks.
      cohort.mostFilings = 0;
    }
    Deque<Cohort> line = line(cohort.tag);
    while (!line.isEmpty() && line.element().filings.isEmpty()) {
      CompletableFuture<Void> over = line.remove().over;
      if (over != null) {
        onOver.accept(over);
      }
    }
    if (line.isEmpty() && cohort.tag != null) {
      cohorts.remove(cohort.tag);
    }
  }

  private Deque<Cohort> line(@Nullable String tag) {
    Deque<Cohort> line = tag == null ? all : cohorts.get(tag);
    return line != null ? line : new ArrayDeque<>(0);
  }
}
