package org.splicesig.internal.bundle;

import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.splicesig.internal.bundle.BundlePart.LeafSpan;
import org.splicesig.tree.Proofs;
import org.splicesig.tree.TreeHasher;

/**
 * As much of a batch's tree as one part shows: the covered leaves, their ancestors, and the
 * siblings of both. Immutable once built.
 *
 * <p>Each level keeps its hashes end to end, in the order of their indexes. With the part's nodes
 * put in their places, those hashes pair off, so one call hashes a whole level however the leaves
 * are scattered. Only the tree's last node of a level can lack a sibling, and it moves up as it is.
 */
final class PartialTree {
  /** A node that the part supplies, and its offset in the bundle. */
  private record Given(int index, int at) {}

  private final int size;

  /** The indexes of the covered leaves. */
  private final int[] covered;

  // By level, leaves first.
  private final int[][] indexes;
  private final byte[][] hashes;

  /** {@code leaves} writes the covered leaves' hashes end to end at the start of an array. */
  PartialTree(BundlePart part, Consumer<byte[]> leaves, TreeHasher hasher) {
    size = part.head().batchSize();
    int height = Integer.SIZE - Integer.numberOfLeadingZeros(size - 1);
    indexes = new int[height + 1][];
    hashes = new byte[height + 1][];
    List<List<Given>> given = givenByLevel(part, height);
    covered = leavesOf(part);
    int count = covered.length;
    for (int level = 0; level <= height; level++) {
      indexes[level] = new int[count + given.get(level).size()];
      hashes[level] = new byte[indexes[level].length * HASH_BYTES];
      if (level == 0) {
        System.arraycopy(covered, 0, indexes[0], 0, count);
        leaves.accept(hashes[0]);
      } else {
        climb(level, hasher);
      }
      insert(level, count, given.get(level), part.bundle());
      count = (indexes[level].length + 1) / 2;
    }
  }

  private List<List<Given>> givenByLevel(BundlePart part, int height) {
    List<List<Given>> given = new ArrayList<>(height + 1);
    for (int level = 0; level <= height; level++) {
      given.add(new ArrayList<>(0));
    }
    int[] at = {part.nodesAt()};
    Gap.NodeVisitor add =
        (level, index) -> {
          given.get(level).add(new Given(index, at[0]));
          at[0] += HASH_BYTES;
        };
    int end = 0;
    for (LeafSpan span : part.spans()) {
      Gap.forEachNode(end, span.first(), size, add);
      end = span.end();
    }
    Gap.forEachNode(end, size, size, add);
    return given;
  }

  private static int[] leavesOf(BundlePart part) {
    int[] leaves = new int[part.range().size()];
    int count = 0;
    for (LeafSpan span : part.spans()) {
      for (int leaf = span.first(); leaf < span.end(); leaf++) {
        leaves[count++] = leaf;
      }
    }
    return leaves;
  }

  /** Computes the nodes of a level that have a covered leaf, at the start of its arrays. */
  private void climb(int level, TreeHasher hasher) {
    int[] below = indexes[level - 1];
    int[] above = indexes[level];
    for (int i = 0; i < below.length; i += 2) {
      above[i / 2] = below[i] / 2;
    }
    int pairs = below.length / 2;
    hasher.nodes(hashes[level - 1], 0, pairs, hashes[level], 0);
    if (below.length % 2 == 1) {
      System.arraycopy(
          hashes[level - 1], 2 * pairs * HASH_BYTES, hashes[level], pairs * HASH_BYTES, HASH_BYTES);
    }
  }

  /**
   * Merges the given nodes into the first {@code count}, from the right so that each moves once.
   */
  private void insert(int level, int count, List<Given> given, byte[] bundle) {
    int[] index = indexes[level];
    byte[] hash = hashes[level];
    for (int before = given.size() - 1; before >= 0; before--) {
      Given node = given.get(before);
      int from = -Arrays.binarySearch(index, 0, count, node.index) - 1;
      int place = from + before;
      System.arraycopy(index, from, index, place + 1, count - from);
      System.arraycopy(
          hash, from * HASH_BYTES, hash, (place + 1) * HASH_BYTES, (count - from) * HASH_BYTES);
      index[place] = node.index;
      System.arraycopy(bundle, node.at, hash, place * HASH_BYTES, HASH_BYTES);
      count = from;
    }
  }

  byte[] root() {
    return hashes[hashes.length - 1];
  }

  /** Returns the index in the batch of the part's message at this place. */
  int coveredLeaf(int place) {
    return covered[place];
  }

  /** Writes the path of a covered leaf, and returns the offset just past it. */
  int copyPath(int leaf, byte[] out, int at) {
    for (int level = 0; level < indexes.length - 1; level++) {
      int sibling = place(indexes[level], (leaf >>> level) ^ 1);
      if (sibling >= 0) {
        System.arraycopy(hashes[level], sibling * HASH_BYTES, out, at, HASH_BYTES);
        at += HASH_BYTES;
      }
    }
    return at;
  }

  /** A part with one span, as signers make, has no gap in any level and so needs no search. */
  private static int place(int[] level, int index) {
    int guess = index - level[0];
    return guess >= 0 && guess < level.length && level[guess] == index
        ? guess
        : Arrays.binarySearch(level, index);
  }

  int pathBytes(int leaf) {
    return Proofs.inclusionLength(leaf, size) * HASH_BYTES;
  }
}
