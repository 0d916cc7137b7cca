package org.splicesig.verify;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.EntryId;

/**
 * Records that the parent head vouches for the child entry: if the parent is good, so is the child.
 * The parent's id is a hash that depends on the child's id, so the edges cannot form a cycle.
 */
final class VouchEdge extends IntrusiveList.Item<VouchEdge> {
  /** The heap that an edge takes, counting the child's node, which may exist only for this edge. */
  static final int BYTES = 184;

  /** The edges shared by consecutive messages with equal splices. Removed when none uses them. */
  static final class Splices {
    private static final int BYTES = 96;

    final List<EntryId> targets;
    final List<VouchEdge> edges;
    int users;

    Splices(List<EntryId> targets) {
      this.targets = targets;
      edges = new ArrayList<>(targets.size());
    }

    long bytes() {
      return BYTES + (long) targets.size() * VouchEdge.BYTES;
    }
  }

  final WaitingHead parent;
  final EntryNode child;
  private @Nullable VouchEdge previousParent;
  private @Nullable VouchEdge nextParent;

  private VouchEdge(WaitingHead parent, EntryNode child) {
    this.parent = parent;
    this.child = child;
    nextParent = child.firstParent;
  }

  static VouchEdge link(WaitingHead parent, EntryNode child) {
    VouchEdge edge = new VouchEdge(parent, child);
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
