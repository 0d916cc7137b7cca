package org.splicesig.tree;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every slice of every small tree answers as the tree does, and only for its own leaves. */
class SliceTest {
  private static MerkleTree tree(int size) {
    Random random = new Random(size);
    return MerkleTree.ofHashes(size, random::nextBytes, new TreeHasher());
  }

  @Test
  void everySlice() {
    for (int size = 1; size <= 34; size++) {
      MerkleTree tree = tree(size);
      for (int from = 0; from < size; from++) {
        for (int to = from + 1; to <= size; to++) {
          assertAgrees(tree, tree.slice(from, to - from), from, to);
        }
      }
    }
  }

  @Test
  void everySliceOfASlice() {
    for (int size = 1; size <= 11; size++) {
      MerkleTree tree = tree(size);
      for (int from = 0; from < size; from++) {
        for (int to = from + 1; to <= size; to++) {
          MerkleTree outer = tree.slice(from, to - from);
          for (int first = from; first < to; first++) {
            for (int end = first + 1; end <= to; end++) {
              assertAgrees(tree, outer.slice(first, end - first), first, end);
            }
          }
        }
      }
    }
  }

  private static void assertAgrees(MerkleTree tree, MerkleTree slice, int from, int to) {
    assertEquals(tree.size(), slice.size());
    assertArrayEquals(tree.root(), slice.root());
    for (int leaf = from; leaf < to; leaf++) {
      assertArrayEquals(tree.inclusionProof(leaf), slice.inclusionProof(leaf));
      byte[] moved = slice.inclusionProof(from);
      if (slice.moveInclusionProof(from, leaf, moved, 0)) {
        assertArrayEquals(tree.inclusionProof(leaf), moved);
      }
      for (int level = 0; level <= Proofs.height(tree.size()); level++) {
        for (int node : new int[] {leaf >>> level, (leaf >>> level) ^ 1}) {
          if (node << level < tree.size()) {
            assertArrayEquals(node(tree, level, node), node(slice, level, node));
          }
        }
      }
    }
    assertThrows(
        IndexOutOfBoundsException.class,
        () -> slice.copyInclusionProof(from - 1, new byte[320], 0));
    assertThrows(
        IndexOutOfBoundsException.class, () -> slice.copyInclusionProof(to, new byte[320], 0));
  }

  private static byte[] node(MerkleTree tree, int level, int index) {
    byte[] hash = new byte[TreeHasher.HASH_BYTES];
    tree.copyNode(level, index, hash, 0);
    return hash;
  }

  @ParameterizedTest
  @CsvSource({"3, 2", "4, 0", "4, -1", "4, 5", "8, 1", "-1, 6", "5, 2147483647"})
  void aSliceHasAtLeastOneLeafAndOnlyThoseHeld(int from, int count) {
    MerkleTree slice = tree(12).slice(4, 4);
    assertThrows(IndexOutOfBoundsException.class, () -> slice.slice(from, count));
    assertThrows(IndexOutOfBoundsException.class, () -> node(slice, 0, 8));
  }
}
