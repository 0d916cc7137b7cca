package org.splicesig.internal.bundle;

/**
 * Divides the leaves that a part leaves out, between two spans or at an end of the batch, into the
 * largest subtrees. Each is a node of the part. Node {@code i} of level {@code l} covers the leaves
 * from {@code i << l}, and is the sibling of a subtree that has a covered leaf.
 */
final class Gap {
  interface NodeVisitor {
    void visit(int level, int index);
  }

  private Gap() {}

  /** Visits the nodes for leaves {@code from} to {@code to - 1}, from left to right. */
  static void forEachNode(int from, int to, int batchSize, NodeVisitor visitor) {
    while (from < to) {
      int level = level(from, to, batchSize);
      visitor.visit(level, from >>> level);
      from += 1 << level;
    }
  }

  static int nodes(int from, int to, int batchSize) {
    int count = 0;
    for (; from < to; from += 1 << level(from, to, batchSize)) {
      count++;
    }
    return count;
  }

  /** A subtree starts at a multiple of its size. Only the batch's end can cut one short. */
  private static int level(int from, int to, int batchSize) {
    int aligned = Integer.numberOfTrailingZeros(from);
    int fitting = Integer.SIZE - 1 - Integer.numberOfLeadingZeros(to - from);
    return to == batchSize ? aligned : Math.min(aligned, fitting);
  }
}
