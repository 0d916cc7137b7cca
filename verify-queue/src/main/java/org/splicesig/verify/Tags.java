package org.splicesig.verify;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Limit;

/**
 * The waiting heads under each tag, and under null all of them. Forcing a message forces its head,
 * so it is heads that are filed.
 *
 * <p>The heads filed between two forces of a tag are a cohort. A force is over when its cohort and
 * all earlier ones are empty, so forcing again costs nothing for the heads that are already forced.
 */
final class Tags {
  /** As if each filing were alone under its tag. */
  private static final int FILING_BYTES = 480;

  /** A head's place in a cohort. */
  static final class Filing extends Line.Item<Filing> {
    private final Waiting head;
    private final Cohort cohort;
    private final @Nullable Filing earlier;

    private Filing(Waiting head, Cohort cohort) {
      this.head = head;
      this.cohort = cohort;
      earlier = head.filing;
    }
  }

  private static final class Cohort {
    private final @Nullable String tag;
    private final Line<Filing> heads = new Line<>();

    /** Not needed without a tag, as a head is filed that way only once. */
    private final @Nullable Set<Waiting> filed;

    /** Not null once forced, when it takes no more heads. */
    private @Nullable CompletableFuture<Void> over;

    private Cohort(@Nullable String tag) {
      this.tag = tag;
      filed = tag == null ? null : new HashSet<>(2);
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

  /** Files a head, and returns the bytes that a tag costs for it. */
  int file(@Nullable String tag, Waiting head) {
    Deque<Cohort> line =
        tag == null ? all : cohorts.computeIfAbsent(tag, absent -> new ArrayDeque<>(1));
    if (line.isEmpty() || line.getLast().over != null) {
      line.add(new Cohort(tag));
    }
    Cohort cohort = line.getLast();
    if (cohort.filed != null && !cohort.filed.add(head)) {
      return 0;
    }
    head.filing = new Filing(head, cohort);
    cohort.heads.add(head.filing);
    return tag == null ? 0 : FILING_BYTES + Limit.bytesOf(tag);
  }

  /** Forces a tag's heads. Returns the future to be passed to {@code onOver}, if any head waits. */
  @Nullable CompletableFuture<Void> force(@Nullable String tag, Consumer<Waiting> force) {
    Cohort last = line(tag).peekLast();
    if (last != null && last.over == null) {
      last.over = new CompletableFuture<>();
      last.heads.forEach(filing -> force.accept(filing.head));
    }
    return last == null ? null : last.over;
  }

  void remove(Waiting head) {
    for (Filing filing = head.filing; filing != null; filing = filing.earlier) {
      Cohort cohort = filing.cohort;
      cohort.heads.remove(filing);
      if (cohort.filed != null) {
        cohort.filed.remove(head);
      }
      Deque<Cohort> line = line(cohort.tag);
      while (!line.isEmpty() && line.element().heads.isEmpty()) {
        CompletableFuture<Void> over = line.remove().over;
        if (over != null) {
          onOver.accept(over);
        }
      }
      if (line.isEmpty() && cohort.tag != null) {
        cohorts.remove(cohort.tag);
      }
    }
  }

  private Deque<Cohort> line(@Nullable String tag) {
    Deque<Cohort> line = tag == null ? all : cohorts.get(tag);
    return line != null ? line : new ArrayDeque<>(0);
  }
}
