package org.splicesig.verify;

import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The entries of all keys whose verdict is remembered, least recently used first. */
final class Memory {
  private final Map<Node, Node> nodes = new LinkedHashMap<>(16, 0.75f, true);
  private final int limit;

  Memory(int limit) {
    this.limit = limit;
  }

  void remember(Node node) {
    nodes.put(node, node);
  }

  void forget(Node node) {
    nodes.remove(node);
  }

  /** Returns the entry to forget next, or null while within the limit. */
  @Nullable Node surplus() {
    return nodes.size() > limit ? nodes.keySet().iterator().next() : null;
  }

  int size() {
    return nodes.size();
  }
}
