package org.splicesig.verify;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Finds a root above a head, depth first. A head is above those that it vouches for, and a root is
 * a head that no waiting head vouches for.
 *
 * <p>The search stack, a {@link Path}, is kept between checks, so rejecting a chain of n forged
 * heads takes O(n) steps and not O(n^2). A settled head is cut out of its stack, and a search that
 * meets a stack continues from its top, so each head is pushed once. Stacks that meet are merged.
 *
 * <p>After bad roots or cancellations, a stack's top may no longer vouch for all its members. That
 * can cost a check but never changes a verdict, since this class only chooses the seal to check.
 */
final class RootSearch {
  static final class Path {
    @Nullable WaitingHead top;
    @Nullable WaitingHead bottom;
    int size;
  }

  private long steps;

  WaitingHead rootAbove(WaitingHead head) {
    Path path = head.path != null ? head.path : push(new Path(), head);
    while (true) {
      steps++;
      WaitingHead top = requireNonNull(path.top);
      VouchEdge edge = top.node.firstParent;
      if (edge == null || edge.parent.path == path) {
        return top;
      }
      path = edge.parent.path == null ? push(path, edge.parent) : merge(path, edge.parent);
    }
  }

  private static Path push(Path path, WaitingHead head) {
    join(path, path.top, head);
    join(path, head, null);
    head.path = path;
    path.size++;
    return path;
  }

  /** Inserts {@code lower} just below {@code met} in its path, relabelling the shorter path. */
  private Path merge(Path lower, WaitingHead met) {
    Path upper = requireNonNull(met.path);
    Path kept = lower.size > upper.size ? lower : upper;
    for (WaitingHead head = (kept == lower ? upper : lower).top; head != null; head = head.below) {
      head.path = kept;
      steps++;
    }
    join(upper, met.below, lower.bottom);
    join(upper, lower.top, met);
    kept.size = lower.size + upper.size;
    kept.top = upper.top;
    kept.bottom = upper.bottom;
    return kept;
  }

  /** Cuts a settled head out of its path. */
  static void remove(WaitingHead head) {
    Path path = head.path;
    if (path != null) {
      join(path, head.below, head.above);
      path.size--;
      head.path = null;
      head.below = null;
      head.above = null;
    }
  }

  /** Makes two heads neighbours, where null stands for the path's end. */
  private static void join(Path path, @Nullable WaitingHead below, @Nullable WaitingHead above) {
    if (below == null) {
      path.bottom = above;
    } else {
      below.above = above;
    }
    if (above == null) {
      path.top = below;
    } else {
      above.below = below;
    }
  }

  long steps() {
    return steps;
  }
}
