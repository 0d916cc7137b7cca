package org.splicesig.verify;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.EntryId;

/**
 * Records that the parent head vouches for the child entry: if the parent is good, so is the child.
 * The parent's id is a hash that depends on the child's id, so the edges cannot form a cycle.
 */
final class Edge extends Line.Item<Edge> {
  /** The heap that an edge takes, counting the child's node, which may exist only for this edge. */
  static final int BYTES = 184;

  /** The edges shared by consecutive messages with equal splices. Removed when none uses them. */
  static final class Splices {
    private static final int BYTES = 96;

    final List<EntryId> targets;
    final List<Edge> edges;
    int users;

    Splices(List<EntryId> targets) {
      this.targets = targets;
      edges = new ArrayList<>(targets.size());
    }

    long bytes() {
      return BYTES + (long) targets.size() * Edge.BYTES;
    }
  }

  final Waiting parent;
  final Node child;
  private @Nullable Edge previousParent;
  private @Nullable Edge nextParent;

  private Edge(Waiting parent, Node child) {
    this.parent = parent;
    this.child = child;
    nextParent = child.firstParent;
  }

  static Edge link(Waiting parent, Node child) {
    Edge edge = new Edge(parent, child);
    if (edge.nextParent != null) {
      edge.nextParent.previousParent = edge;
    }
    parent.children.add(edge);
    child.firstParent = edge;
    return edge;
  }

  /** Takes this edge out of its parent's and its child's lists. */
  void unlink() {
    parent.children.remove(this);
    if (previousParent == null) {
      child.firstParent = nextParent;
    } else {
      previousParent.nextParent = nextParent;
    }
    if (nextParent != null) {
      nextParent.previousParent = previousParent;
    }
  }
}
