package org.splicesig.verify;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.EntryId;
import org.splicesig.verify.Node.Status;

/**
 * Records which entries of one signer and key vouch for which, and the status of each. Acceptance
 * spreads only along these edges, so it never passes from one key to another.
 */
final class Graph {
  private final Function<EntryId, Node> newNode;
  private final Memory memory;
  private final Map<EntryId, Node> nodes = new HashMap<>();

  Graph(Lane lane, Memory memory) {
    newNode = id -> new Node(lane, id);
    this.memory = memory;
  }

  boolean isEmpty() {
    return nodes.isEmpty();
  }

  @Nullable Node find(EntryId id) {
    return nodes.get(id);
  }

  Node findOrAdd(EntryId id) {
    return nodes.computeIfAbsent(id, newNode);
  }

  /** Adds and returns an edge, unless its child is decided. */
  @Nullable Edge link(Waiting parent, EntryId id) {
    Node child = findOrAdd(id);
    if (child.status != Status.UNKNOWN) {
      return null;
    }
    return Edge.link(parent, child);
  }

  void unlink(Edge edge) {
    edge.unlink();
    dropIfUnused(edge.child);
  }

  /** Marks an entry good, with all that it reaches, and adds their waiting heads to {@code out}. */
  void accept(EntryId id, List<Waiting> out) {
    Node start = findOrAdd(id);
    if (start.status == Status.BAD) {
      return;
    }
    start.status = Status.GOOD;
    List<Node> reached = new ArrayList<>();
    reached.add(start);
    for (int i = 0; i < reached.size(); i++) {
      Waiting head = reached.get(i).waiting;
      if (head != null) {
        out.add(head);
        for (Edge edge = head.children.newest(); edge != null; edge = edge.older) {
          if (edge.child.status == Status.UNKNOWN) {
            edge.child.status = Status.GOOD;
            reached.add(edge.child);
          }
        }
      }
    }
    // Oldest first, so that the heads likeliest to come again are the last to be forgotten.
    for (int i = reached.size() - 1; i >= 0; i--) {
      memory.remember(reached.get(i));
    }
  }

  /** Marks an entry's seal bad, and returns its waiting head, if any. */
  @Nullable Waiting reject(EntryId id) {
    Node node = findOrAdd(id);
    node.status = Status.BAD;
    memory.remember(node);
    return node.waiting;
  }

  /** Takes a settled head out, with its edges: from here on it vouches for nothing. */
  void remove(Waiting head) {
    Search.remove(head);
    for (Edge edge; (edge = head.children.oldest()) != null; ) {
      unlink(edge);
    }
    head.node.waiting = null;
    dropIfUnused(head.node);
  }

  void forget(Node node) {
    memory.forget(node);
    node.status = Status.UNKNOWN;
    node.sealChecked = false;
    dropIfUnused(node);
  }

  void forgetAll() {
    List.copyOf(nodes.values()).forEach(this::forget);
  }

  private void dropIfUnused(Node node) {
    if (node.status == Status.UNKNOWN && node.waiting == null && node.firstParent == null) {
      nodes.remove(node.id);
    }
  }
}
