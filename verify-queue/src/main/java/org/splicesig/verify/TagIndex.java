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
 * messages, because forcing a message forces its head in its peer's backlog. A bundle is held as
 * itself, so that its tags cost the same however many parts it has.
 *
 * <p>What is added to a tag between two forces of it is a cohort. A force is over when its cohort
 * and all earlier ones are empty, so forcing again never revisits what was already forced.
 */
final class TagIndex {
  /** The heap that one link takes in the worst case, when it is the only one under its tag. */
  private static final int TAG_LINK_BYTES = 480;

  /** What a tag can force. */
  sealed interface Tagged permits CheckTicket, PendingBundle {
    IntrusiveList<TagLink> tagLinks();
  }

  /** A place in a cohort. */
  static final class TagLink extends IntrusiveList.Item<TagLink> {
    private final Tagged tagged;
    private final Cohort cohort;

    /** How many requests use this link. */
    private int users;

    private TagLink(Tagged tagged, Cohort cohort) {
      this.tagged = tagged;
      this.cohort = cohort;
    }

    /** Returns this link's bytes if it has a tag and only one request uses it, or else zero. */
    int bytesIfSole() {
      return users == 1 && cohort.tag != null ? TAG_LINK_BYTES + Limit.bytesOf(cohort.tag) : 0;
    }
  }

  private static final class Cohort {
    private final @Nullable String tag;
    private Map<Tagged, TagLink> tagLinks = new LinkedHashMap<>(2);
    private int mostTagLinks;

    /** Completed when the force is over. Null until forced; after that nothing is added. */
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

  TagIndex(Consumer<CompletableFuture<Void>> onOver) {
    this.onOver = onOver;
  }

  /** Links something to a tag, or counts one more request on the link that it already has. */
  TagLink file(@Nullable String tag, Tagged tagged) {
    Deque<Cohort> cohortsOfTag =
        tag == null ? all : cohorts.computeIfAbsent(tag, absent -> new ArrayDeque<>(1));
    if (cohortsOfTag.isEmpty() || cohortsOfTag.getLast().over != null) {
      cohortsOfTag.add(new Cohort(tag));
    }
    Cohort cohort = cohortsOfTag.getLast();
    TagLink tagLink = cohort.tagLinks.get(tagged);
    if (tagLink == null) {
      tagLink = new TagLink(tagged, cohort);
      cohort.tagLinks.put(tagged, tagLink);
      tagged.tagLinks().add(tagLink);
    }
    tagLink.users++;
    return tagLink;
  }

  /**
   * Forces a tag's heads. Returns the future that {@code onOver} will get, or null if none wait.
   */
  @Nullable CompletableFuture<Void> force(@Nullable String tag, Consumer<Tagged> force) {
    Cohort last = cohortsOfTag(tag).peekLast();
    if (last != null && last.over == null) {
      last.over = new CompletableFuture<>();
      last.tagLinks.keySet().forEach(force);
    }
    return last == null ? null : last.over;
  }

  /** Undoes {@link #file}. */
  void release(TagLink tagLink) {
    if (--tagLink.users == 0) {
      remove(tagLink);
    }
  }

  void remove(Tagged tagged) {
    for (TagLink tagLink; (tagLink = tagged.tagLinks().oldest()) != null; ) {
      remove(tagLink);
    }
  }

  private void remove(TagLink tagLink) {
    Cohort cohort = tagLink.cohort;
    tagLink.tagged.tagLinks().remove(tagLink);
    cohort.mostTagLinks = Math.max(cohort.mostTagLinks, cohort.tagLinks.size());
    cohort.tagLinks.remove(tagLink.tagged);
    if (cohort.tagLinks.size() < cohort.mostTagLinks / 16) {
      cohort.tagLinks = new LinkedHashMap<>(cohort.tagLinks); // A map's table never shrinks.
      cohort.mostTagLinks = 0;
    }
    Deque<Cohort> cohortsOfTag = cohortsOfTag(cohort.tag);
    while (!cohortsOfTag.isEmpty() && cohortsOfTag.element().tagLinks.isEmpty()) {
      CompletableFuture<Void> over = cohortsOfTag.remove().over;
      if (over != null) {
        onOver.accept(over);
      }
    }
    if (cohortsOfTag.isEmpty() && cohort.tag != null) {
      cohorts.remove(cohort.tag);
    }
  }

  private Deque<Cohort> cohortsOfTag(@Nullable String tag) {
    Deque<Cohort> cohortsOfTag = tag == null ? all : cohorts.get(tag);
    return cohortsOfTag != null ? cohortsOfTag : new ArrayDeque<>(0);
  }
}
