package org.splicesig.verify;

import org.jspecify.annotations.Nullable;

/** The entries of all keys whose verdict is remembered, least recently used first. */
final class Memory {
  private final Line<Node> nodes = new Line<>();
  private final int limit;

  Memory(int limit) {
    this.limit = limit;
  }

  void remember(Node node) {
    nodes.remove(node);
    nodes.add(node);
  }

  void forget(Node node) {
    nodes.remove(node);
  }

  /** Returns the entry to forget next, or null while within the limit. */
  @Nullable Node surplus() {
    return nodes.size() > limit ? nodes.oldest() : null;
  }

  int size() {
    return nodes.size();
  }
}
