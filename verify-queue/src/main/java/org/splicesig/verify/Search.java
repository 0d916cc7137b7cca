package org.splicesig.verify;

import static java.util.Objects.requireNonNull;

import org.jspecify.annotations.Nullable;

/**
 * Finds, depth first, a root above a head: one that no waiting head vouches for.
 *
 * <p>If that root is bad, starting again would climb a forged chain once for each of its heads. So
 * the path is kept as a stack, a settled head is cut out of it, and any search that meets it goes
 * on from its top. A head is pushed once. Paths that meet are merged, relabelling the shorter.
 *
 * <p>After bad roots or cancellations a path's top may no longer be above every member. That can
 * only spend a check early. This class chooses which seal to check and never decides a verdict.
 */
final class Search {
  static final class Path {
    @Nullable Waiting top;
    @Nullable Waiting bottom;
    int size;
  }

  private long steps;

  Waiting rootAbove(Waiting head) {
    Path path = head.path != null ? head.path : push(new Path(), head);
    while (true) {
      steps++;
      Waiting top = requireNonNull(path.top);
      Edge edge = top.node.firstParent;
      if (edge == null || edge.parent.path == path) {
        return top;
      }
      path = edge.parent.path == null ? push(path, edge.parent) : merge(path, edge.parent);
    }
  }

  private static Path push(Path path, Waiting head) {
    join(path, path.top, head);
    join(path, head, null);
    head.path = path;
    path.size++;
    return path;
  }

  /** Puts a path just beneath the head at which it met another, and returns the two as one. */
  private Path merge(Path lower, Waiting met) {
    Path upper = requireNonNull(met.path);
    Path kept = lower.size > upper.size ? lower : upper;
    for (Waiting head = (kept == lower ? upper : lower).top; head != null; head = head.below) {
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
  static void remove(Waiting head) {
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
  private static void join(Path path, @Nullable Waiting below, @Nullable Waiting above) {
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
