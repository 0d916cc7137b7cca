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
 * Which unanswered items are under each tag, where null is the tag of them all. Tags never leave
 * the client, which forces by id, so the wire's limits on them do not apply. Lock held throughout.
 */
final class Tags {
  /** The items that joined a tag between two of its forces. Each is thus forced only once. */
  static final class Cohort {
    private final @Nullable String tag;
    private final Set<Verifying> items = new LinkedHashSet<>(2);

    /** Empty until it is forced. They wait for this cohort and for all those before it. */
    private final List<CompletableFuture<Void>> fences = new ArrayList<>(0);

    private Cohort(@Nullable String tag) {
      this.tag = tag;
    }
  }

  private final Map<@Nullable String, Deque<Cohort>> byTag = new HashMap<>();

  void add(Verifying item, String[] tags) {
    item.cohorts = new ArrayList<>(tags.length + 1);
    join(item, null);
    for (String tag : tags) {
      join(item, tag);
    }
  }

  private void join(Verifying item, @Nullable String tag) {
    Deque<Cohort> cohorts = byTag.computeIfAbsent(tag, absent -> new ArrayDeque<>(1));
    if (cohorts.isEmpty() || !cohorts.getLast().fences.isEmpty()) {
      cohorts.add(new Cohort(tag));
    }
    if (cohorts.getLast().items.add(item)) {
      item.cohorts.add(cohorts.getLast());
    }
  }

  /** Forces a tag's items and keeps the fence until they have gone, or returns false if none. */
  boolean force(@Nullable String tag, Consumer<Verifying> force, CompletableFuture<Void> fence) {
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

  /** Removes an item, and passes on the fences that were waiting only for it. */
  void remove(Verifying item, Consumer<CompletableFuture<Void>> passed) {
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
