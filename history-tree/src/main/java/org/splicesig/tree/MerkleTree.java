package org.splicesig.tree;

import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.Arrays;
import java.util.Objects;
import java.util.function.Consumer;

/**
 * A tree over leaves that are all known at the start. To append, use {@link HistoryTree}.
 *
 * <p>One array holds the levels one after another, leaves first, so building reads and writes
 * memory in order and a proof is copied out with no hashing. Immutable and thread-safe.
 */
public final class MerkleTree {
  /** The most leaves that a tree can have. */
  public static final int MAX_SIZE = 1 << 24;

  private final int size;
  private final byte[] nodes;

  private MerkleTree(int size, byte[] nodes) {
    this.size = size;
    this.nodes = nodes;
  }

  /** Writes leaf hashes straight into a tree under construction. */
  @FunctionalInterface
  public interface Leaves {
    /** Writes the hash of leaf {@code index} at {@code out[at]}. It must not keep the array. */
    void write(int index, byte[] out, int at);
  }

  /** Writes the data of leaves, for the tree to hash. */
  @FunctionalInterface
  public interface LeafData {
    /** The most data in a leaf. With its prefix and padding, that is five blocks of SHA-256. */
    int MAX_BYTES = 310;

    /**
     * Writes the data of leaf {@code index} at {@code out[at]}, and nothing else. It must not keep
     * the array, or use the hasher. It may be asked again for a leaf, to check that leaf's hash.
     *
     * @return the offset just past the data
     */
    int write(int index, byte[] out, int at);
  }

  /**
   * Builds a tree with {@code size - 1} node hashes, asking for the leaves in order.
   *
   * @throws IllegalArgumentException unless the size is from 1 to {@link #MAX_SIZE}
   */
  public static MerkleTree build(int size, Leaves leaves, TreeHasher hasher) {
    return ofHashes(
        size,
        out -> {
          for (int i = 0; i < size; i++) {
            leaves.write(i, out, i * HASH_BYTES);
          }
        },
        hasher);
  }

  /**
   * Builds the tree whose leaves are {@code H(0x00 ‖ data)}.
   *
   * @throws IllegalArgumentException unless the size is from 1 to {@link #MAX_SIZE}, or if a leaf
   *     has more than {@link LeafData#MAX_BYTES}
   */
  public static MerkleTree ofData(int size, LeafData data, TreeHasher hasher) {
    return ofHashes(size, out -> hasher.leaves(data, size, out, 0), hasher);
  }

  /**
   * Builds a tree from leaf hashes that are written all at once.
   *
   * @param leaves writes them end to end at the start of an array, which it must not keep
   * @throws IllegalArgumentException unless the size is from 1 to {@link #MAX_SIZE}
   */
  public static MerkleTree ofHashes(int size, Consumer<byte[]> leaves, TreeHasher hasher) {
    MerkleTree tree = new MerkleTree(size, allocate(size));
    leaves.accept(tree.nodes);
    tree.hashNodes(hasher);
    int sampled = hasher.leafToCheck(size);
    if (sampled >= 0 && !tree.reachesRoot(sampled, hasher)) {
      TreeHasher.distrustVectors();
      tree.hashNodes(TreeHasher.withoutVectors());
    }
    return tree;
  }

  /** Hashes one node at a time, and so never with vectors. */
  private boolean reachesRoot(int leaf, TreeHasher hasher) {
    byte[] hash = Arrays.copyOfRange(nodes, leaf * HASH_BYTES, (leaf + 1) * HASH_BYTES);
    byte[] path = inclusionProof(leaf);
    return new InclusionVerifier(hasher).verify(hash, leaf, size, path, 0, path.length, root());
  }

  private void hashNodes(TreeHasher hasher) {
    int in = 0;
    for (int width = size; width > 1; width = (width + 1) / 2) {
      int out = in + width * HASH_BYTES;
      hasher.nodes(nodes, in, width / 2, nodes, out);
      if (width % 2 == 1) {
        Hashes.copy(nodes, out - HASH_BYTES, nodes, out + width / 2 * HASH_BYTES);
      }
      in = out;
    }
  }

  private static byte[] allocate(int size) {
    if (size < 1 || size > MAX_SIZE) {
      throw new IllegalArgumentException("a tree has 1 to " + MAX_SIZE + " leaves, not " + size);
    }
    int count = 1;
    for (int width = size; width > 1; width = (width + 1) / 2) {
      count += width;
    }
    return new byte[count * HASH_BYTES];
  }

  /** Returns the number of leaves. */
  public int size() {
    return size;
  }

  /** Returns the root hash. */
  public byte[] root() {
    return Arrays.copyOfRange(nodes, nodes.length - HASH_BYTES, nodes.length);
  }

  /**
   * Writes the hash of the subtree that starts at leaf {@code index << level} at {@code out[at]}.
   *
   * @throws IndexOutOfBoundsException if there is no such node, or too little room
   */
  public void copyNode(int level, int index, byte[] out, int at) {
    int levelStart = 0;
    int width = size;
    for (int up = Objects.checkIndex(level, Proofs.height(size) + 1); up > 0; up--) {
      levelStart += width;
      width = (width + 1) / 2;
    }
    Hashes.copy(nodes, (levelStart + Objects.checkIndex(index, width)) * HASH_BYTES, out, at);
  }

  /**
   * Returns the proof that a leaf is in this tree.
   *
   * @throws IndexOutOfBoundsException if there is no such leaf
   */
  public byte[] inclusionProof(int index) {
    byte[] proof = new byte[Proofs.inclusionLength(index, size) * HASH_BYTES];
    copyInclusionProof(index, proof, 0);
    return proof;
  }

  /**
   * Writes a leaf's proof, {@link Proofs#inclusionLength} hashes, at {@code out[at]}.
   *
   * @return the offset just past the proof
   * @throws IndexOutOfBoundsException if there is no such leaf, or too little room
   */
  public int copyInclusionProof(int index, byte[] out, int at) {
    return copyLevels(index, Integer.SIZE, out, at);
  }

  /**
   * Changes the proof of leaf {@code from} at {@code out[at]} into that of leaf {@code to}, by
   * copying only the hashes that differ. For neighbouring leaves that is two hashes on average.
   *
   * @return false, with nothing changed, if the proofs may differ in shape; copy the whole proof
   * @throws IndexOutOfBoundsException if either leaf is absent, or there is too little room
   */
  public boolean moveInclusionProof(int from, int to, byte[] out, int at) {
    Objects.checkIndex(from, size);
    int levels = Integer.SIZE - Integer.numberOfLeadingZeros(from ^ Objects.checkIndex(to, size));
    if ((to | ((1 << levels) - 1)) >= size) {
      return false; // The subtree that holds both is not full.
    }
    copyLevels(to, levels, out, at);
    return true;
  }

  private int copyLevels(int index, int levels, byte[] out, int at) {
    Objects.checkIndex(index, size);
    int levelStart = 0;
    for (int width = size; width > 1 && levels-- > 0; width = (width + 1) >>> 1, index >>>= 1) {
      int sibling = index ^ 1;
      if (sibling < width) {
        Hashes.copy(nodes, (levelStart + sibling) * HASH_BYTES, out, at);
        at += HASH_BYTES;
      }
      levelStart += width;
    }
    return at;
  }
}
