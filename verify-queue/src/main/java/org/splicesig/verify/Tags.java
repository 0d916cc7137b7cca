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
 * Indexes waiting heads by tag, where the null tag lists them all. It holds tickets rather than
 * messages, because forcing a message forces its head in its peer's backlog.
 *
 * <p>The tickets added to a tag between two forces of it are a cohort. A force is over when its
 * cohort and all earlier ones are empty, so forcing again never revisits tickets already forced.
 */
final class Tags {
  /** The heap that one link takes in the worst case, when it is the only one under its tag. */
  private static final int FILING_BYTES = 480;

  /** A ticket's place in a cohort. */
  static final class Filing extends Line.Item<Filing> {
    private final Ticket ticket;
    private final Cohort cohort;

    /** How many requests use this link. */
    private int users;

    private Filing(Ticket ticket, Cohort cohort) {
      this.ticket = ticket;
      this.cohort = cohort;
    }

    /** Returns this link's bytes if it has a tag and only one request uses it, or else zero. */
    int bytesIfSole() {
      return users == 1 && cohort.tag != null ? FILING_BYTES + Limit.bytesOf(cohort.tag) : 0;
    }
  }

  private static final class Cohort {
    private final @Nullable String tag;
    private Map<Ticket, Filing> filings = new LinkedHashMap<>(2);
    private int mostFilings;

    /** Completed when the force is over. Null until forced; after that no ticket is added. */
    private @Nullable CompletableFuture<Void> over;

    private Cohort(@Nullable String tag) {
      this.tag = tag;
    }
  }

  /** Each tag's cohorts, oldest first. Neither a deque nor its first cohort is ever empty. */
  private final Map<String, Deque<Cohort>> cohorts = new HashMap<>();

  /** The null tag's cohorts. A null key would defeat the map's defence against collisions. */
  private final Deque<Cohort> all = new ArrayDeque<>();

  private final Consumer<CompletableFuture<Void>> onOver;

  Tags(Consumer<CompletableFuture<Void>> onOver) {
    this.onOver = onOver;
  }

  /** Links a ticket to a tag, or counts one more request on the link that it already has. */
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

  /**
   * Forces a tag's heads. Returns the future that {@code onOver} will get, or null if none wait.
   */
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
