package org.splicesig.verify;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.EntryId;
import org.splicesig.verify.EntryNode.Status;

/**
 * Records which entries of one signer and key vouch for which, and the status of each. Acceptance
 * spreads only along these edges, so it never passes from one key to another.
 */
final class EntryGraph {
  private final Function<EntryId, EntryNode> newNode;
  private final VerdictCache verdictCache;
  private final Map<EntryId, EntryNode> nodes = new HashMap<>();

  EntryGraph(KeyState keyState, VerdictCache verdictCache) {
    newNode = id -> new EntryNode(keyState, id);
    this.verdictCache = verdictCache;
  }

  boolean isEmpty() {
    return nodes.isEmpty();
  }

  @Nullable EntryNode find(EntryId id) {
    return nodes.get(id);
  }

  EntryNode findOrAdd(EntryId id) {
    return nodes.computeIfAbsent(id, newNode);
  }

  /** Adds and returns an edge, unless its child is decided. */
  @Nullable VouchEdge link(WaitingHead parent, EntryId id) {
    EntryNode child = findOrAdd(id);
    if (child.status != Status.UNKNOWN) {
      return null;
    }
    return VouchEdge.link(parent, child);
  }

  void unlink(VouchEdge edge) {
    edge.unlink();
    dropIfUnused(edge.child);
  }

  /** Marks an entry good, with all that it reaches, and adds their waiting heads to {@code out}. */
  void accept(EntryId id, List<WaitingHead> out) {
    EntryNode start = findOrAdd(id);
    if (start.status == Status.BAD) {
      return;
    }
    start.status = Status.GOOD;
    List<EntryNode> reached = new ArrayList<>();
    reached.add(start);
    for (int i = 0; i < reached.size(); i++) {
      WaitingHead head = reached.get(i).waiting;
      if (head != null) {
        out.add(head);
        for (VouchEdge edge = head.children.newest(); edge != null; edge = edge.older) {
          if (edge.child.status == Status.UNKNOWN) {
            edge.child.status = Status.GOOD;
            reached.add(edge.child);
          }
        }
      }
    }
    // Oldest first, so that the heads likeliest to come again are the last to be forgotten.
    for (int i = reached.size() - 1; i >= 0; i--) {
      verdictCache.remember(reached.get(i));
    }
  }

  /** Marks an entry's seal bad, and returns its waiting head, if any. */
  @Nullable WaitingHead reject(EntryId id) {
    EntryNode node = findOrAdd(id);
    node.status = Status.BAD;
    verdictCache.remember(node);
    return node.waiting;
  }

  /** Takes a settled head out, with its edges: from here on it vouches for nothing. */
  void remove(WaitingHead head) {
    RootSearch.remove(head);
    for (VouchEdge edge; (edge = head.children.oldest()) != null; ) {
      unlink(edge);
    }
    head.node.waiting = null;
    dropIfUnused(head.node);
  }

  void forget(EntryNode node) {
    verdictCache.forget(node);
    node.status = Status.UNKNOWN;
    node.sealChecked = false;
    dropIfUnused(node);
  }

  void forgetAll() {
    List.copyOf(nodes.values()).forEach(this::forget);
  }

  private void dropIfUnused(EntryNode node) {
    if (node.status == Status.UNKNOWN && node.waiting == null && node.firstParent == null) {
      nodes.remove(node.id);
    }
  }
}
