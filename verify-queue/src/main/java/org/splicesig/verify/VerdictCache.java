package org.splicesig.verify;

import org.jspecify.annotations.Nullable;

/** The entries of all keys whose verdict is remembered, least recently used first. */
final class VerdictCache {
  private final IntrusiveList<EntryNode> nodes = new IntrusiveList<>();
  private final int limit;

  VerdictCache(int limit) {
    this.limit = limit;
  }

  void remember(EntryNode node) {
    nodes.remove(node);
    nodes.add(node);
  }

  void forget(EntryNode node) {
    nodes.remove(node);
  }

  /** Returns the entry to forget next, or null while within the limit. */
  @Nullable EntryNode surplus() {
    return nodes.size() > limit ? nodes.oldest() : null;
  }

  int size() {
    return nodes.size();
  }
}
