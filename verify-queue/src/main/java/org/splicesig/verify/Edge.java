package org.splicesig.verify;

import org.jspecify.annotations.Nullable;

/**
 * Says that if the parent is good, so is the child. Each edge is a chain of hashes from the child's
 * id into the parent's, so there can be no cycle.
 */
final class Edge {
  /** With the child's node, which the edge may be alone in keeping. */
  static final int BYTES = 176;

  final Waiting parent;
  final Node child;
  final @Nullable Edge nextChild;
  private @Nullable Edge previousParent;
  private @Nullable Edge nextParent;

  private Edge(Waiting parent, Node child) {
    this.parent = parent;
    this.child = child;
    nextChild = parent.firstChild;
    nextParent = child.firstParent;
  }

  static void link(Waiting parent, Node child) {
    Edge edge = new Edge(parent, child);
    if (edge.nextParent != null) {
      edge.nextParent.previousParent = edge;
    }
    parent.firstChild = edge;
    child.firstParent = edge;
  }

  /** Takes this edge out of its child's list. */
  void unlink() {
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
