package org.splicesig.tree;

import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.Arrays;
import java.util.Objects;

/**
 * An append-only tree that gives the root and proofs of every size it has had (Crosby and Wallach,
 * "Efficient Data Structures for Tamper-Evident Logging").
 *
 * <p>Full subtrees never change, and one array holds their roots in in-order position: leaf {@code
 * i} at {@code 2i}, each parent midway between its children. This takes 64 bytes for each leaf, and
 * on average one node hash for each append. The incomplete subtrees along the right edge are hashed
 * on demand and cached for one tree size, so further proofs at that size need no hashing.
 *
 * <p>Not thread-safe, even for reading. A size or index that the tree has not reached throws {@link
 * IndexOutOfBoundsException}.
 */
public final class HistoryTree {
  /** The most leaves that a tree can have. */
  public static final int MAX_SIZE = 1 << 24;

  private static final int LEVELS = Proofs.height(MAX_SIZE) + 1;

  private final TreeHasher hasher = new TreeHasher();
  private byte[] full = new byte[16 * HASH_BYTES];
  private int size;

  /** The last node of each level in the tree of {@link #edgeSize} leaves. */
  private final byte[] edge = new byte[LEVELS * HASH_BYTES];

  private int edgeSize;

  /** Creates an empty tree. */
  public HistoryTree() {}

  /** Returns the number of leaves. */
  public int size() {
    return size;
  }

  /**
   * Adds a leaf, given its {@linkplain TreeHasher#leaf leaf hash}.
   *
   * @throws IllegalArgumentException if the hash is not 32 bytes long
   * @throws IllegalStateException if the tree has {@link #MAX_SIZE} leaves
   */
  public void append(byte[] leafHash) {
    if (leafHash.length != HASH_BYTES) {
      throw new IllegalArgumentException("a leaf hash has 32 bytes, not " + leafHash.length);
    }
    if (size == MAX_SIZE) {
      throw new IllegalStateException("the tree is full at " + MAX_SIZE + " leaves");
    }
    if (offset(0, size) == full.length) {
      full = Arrays.copyOf(full, 2 * full.length);
    }
    Hashes.copy(leafHash, 0, full, offset(0, size));
    for (int level = 0, i = size; i % 2 == 1; level++, i /= 2) {
      hasher.node(
          full, offset(level, i - 1), full, offset(level, i), full, offset(level + 1, i / 2));
    }
    size++;
  }

  /** Returns the hash of a leaf. */
  public byte[] leafHash(int index) {
    int at = offset(0, Objects.checkIndex(index, size));
    return Arrays.copyOfRange(full, at, at + HASH_BYTES);
  }

  /** Returns the current root. */
  public byte[] root() {
    return root(size);
  }

  /** Returns the root that the tree had with {@code treeSize} leaves. */
  public byte[] root(int treeSize) {
    if (treeSize == 0) {
      return TreeHasher.emptyRoot();
    }
    hashEdge(treeSize);
    int at = Proofs.height(treeSize) * HASH_BYTES;
    return Arrays.copyOfRange(edge, at, at + HASH_BYTES);
  }

  /** Returns the proof that a leaf is in the tree of {@code treeSize} leaves. */
  public byte[] inclusionProof(int index, int treeSize) {
    hashEdge(treeSize);
    byte[] proof = new byte[Proofs.inclusionLength(index, treeSize) * HASH_BYTES];
    copyPath(0, index, proof, 0);
    return proof;
  }

  /**
   * Returns the proof that the tree of {@code newSize} leaves extends that of {@code oldSize},
   * which is at least 1. It is empty for equal sizes.
   */
  public byte[] consistencyProof(int oldSize, int newSize) {
    hashEdge(newSize);
    Objects.checkIndex(oldSize - 1, newSize);
    if (oldSize == newSize) {
      return new byte[0];
    }
    // The proof is the old tree's last full subtree and the path above it. The verifier already
    // has that subtree if it is the whole old tree.
    int level = Integer.numberOfTrailingZeros(oldSize);
    int index = (oldSize - 1) >>> level;
    byte[] proof = new byte[LEVELS * HASH_BYTES];
    int at = 0;
    if (index != 0) {
      Hashes.copy(full, offset(level, index), proof, 0);
      at = HASH_BYTES;
    }
    return Arrays.copyOf(proof, copyPath(level, index, proof, at));
  }

  private int copyPath(int level, int index, byte[] out, int at) {
    for (int last = (edgeSize - 1) >>> level; last > 0; level++, index >>>= 1, last >>>= 1) {
      int sibling = index ^ 1;
      if (sibling < last) {
        Hashes.copy(full, offset(level, sibling), out, at);
        at += HASH_BYTES;
      } else if (sibling == last) {
        Hashes.copy(edge, level * HASH_BYTES, out, at);
        at += HASH_BYTES;
      }
    }
    return at;
  }

  private void hashEdge(int treeSize) {
    int last = Objects.checkIndex(treeSize - 1, size);
    if (treeSize == edgeSize) {
      return;
    }
    Hashes.copy(full, offset(0, last), edge, 0);
    for (int level = 0; last > 0; level++, last >>>= 1) {
      int at = level * HASH_BYTES;
      if (last % 2 == 1) {
        hasher.node(full, offset(level, last - 1), edge, at, edge, at + HASH_BYTES);
      } else {
        Hashes.copy(edge, at, edge, at + HASH_BYTES);
      }
    }
    edgeSize = treeSize;
  }

  private static int offset(int level, int index) {
    return ((index << (level + 1)) + (1 << level) - 1) * HASH_BYTES;
  }
}
