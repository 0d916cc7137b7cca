package org.splicesig.grpc.client;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Indexes unanswered items by tag. The null tag covers all items. The client forces by id and never
 * sends tags, so the server's limits on tags do not apply. Callers hold the lock.
 */
final class ClientTagIndex {
  /** The items added to a tag between two forces of it, so that no force revisits an item. */
  static final class Cohort {
    private final @Nullable String tag;
    private final Set<PendingVerify<?>> items = new LinkedHashSet<>(2);

    /** Futures of the forces that wait for this cohort and all earlier ones. Empty until forced. */
    private final List<CompletableFuture<Void>> fences = new ArrayList<>(0);

    private Cohort(@Nullable String tag) {
      this.tag = tag;
    }
  }

  private final Map<@Nullable String, Deque<Cohort>> byTag = new HashMap<>();

  void add(PendingVerify<?> item, String[] tags) {
    item.cohorts = new ArrayList<>(tags.length + 1);
    join(item, null);
    for (String tag : tags) {
      join(item, tag);
    }
  }

  private void join(PendingVerify<?> item, @Nullable String tag) {
    Deque<Cohort> cohorts = byTag.computeIfAbsent(tag, absent -> new ArrayDeque<>(1));
    if (cohorts.isEmpty() || !cohorts.getLast().fences.isEmpty()) {
      cohorts.add(new Cohort(tag));
    }
    if (cohorts.getLast().items.add(item)) {
      item.cohorts.add(cohorts.getLast());
    }
  }

  /** Forces a tag's items and holds the fence until all are answered. False if it has no items. */
  boolean force(
      @Nullable String tag, Consumer<PendingVerify<?>> force, CompletableFuture<Void> fence) {
    Deque<Cohort> cohorts = byTag.get(tag);
    if (cohorts == null) {
      return false;
    }
    Cohort last = cohorts.getLast();
    if (last.fences.isEmpty()) {
      last.items.forEach(force);
    }
    return last.fences.add(fence);
  }

  /** Removes an item, and gives {@code passed} each fence that was waiting only for that item. */
  void remove(PendingVerify<?> item, Consumer<CompletableFuture<Void>> passed) {
    for (Cohort cohort : item.cohorts) {
      cohort.items.remove(item);
      Deque<Cohort> cohorts = byTag.get(cohort.tag);
      if (cohorts != null && cohort.items.isEmpty()) {
        while (!cohorts.isEmpty() && cohorts.getFirst().items.isEmpty()) {
          cohorts.removeFirst().fences.forEach(passed);
        }
        if (cohorts.isEmpty()) {
          byTag.remove(cohort.tag);
        }
      }
    }
    item.cohorts = List.of();
  }
}
