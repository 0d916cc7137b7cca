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

  // The leaves that it can prove: all, unless it is a slice. Each level holds their ancestors, and
  // the siblings of those.
  private final int first;
  private final int last;
  private final byte[] nodes;

  private MerkleTree(int size, int first, int last) {
    this.size = size;
    this.first = first;
    this.last = last;
    nodes = new byte[levelStart(Proofs.height(size) + 1) * HASH_BYTES];
  }

  /** Returns the index of the first node held on a level. */
  private int lowest(int level) {
    return (first >>> level) & ~1;
  }

  /** Returns the number of nodes held on a level. */
  private int held(int level) {
    return Math.min((last >>> level) | 1, (size - 1) >>> level) - lowest(level) + 1;
  }

  private int levelStart(int level) {
    int start = 0;
    for (int below = 0; below < level; below++) {
      start += held(below);
    }
    return start;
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
    if (size < 1 || size > MAX_SIZE) {
      throw new IllegalArgumentException("a tree has 1 to " + MAX_SIZE + " leaves, not " + size);
    }
    MerkleTree tree = new MerkleTree(size, 0, size - 1);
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

  /**
   * Returns a copy of as much of this tree as the proofs of some adjacent leaves need. It has the
   * same size and root, and counts all other leaves and nodes as absent.
   *
   * @throws IndexOutOfBoundsException unless there are such leaves, and at least one
   */
  public MerkleTree slice(int from, int count) {
    Objects.checkIndex(0, count);
    MerkleTree slice = new MerkleTree(size, checkLeaf(from), checkLeaf(from + count - 1));
    for (int level = 0, in = 0, out = 0; out < slice.nodes.length; in += held(level++)) {
      int bytes = slice.held(level) * HASH_BYTES;
      int at = (in + slice.lowest(level) - lowest(level)) * HASH_BYTES;
      System.arraycopy(nodes, at, slice.nodes, out, bytes);
      out += bytes;
    }
    return slice;
  }

  private int checkLeaf(int index) {
    return first + Objects.checkIndex(index - first, last - first + 1);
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
    Objects.checkIndex(level, Proofs.height(size) + 1);
    int place = Objects.checkIndex(index - lowest(level), held(level));
    Hashes.copy(nodes, (levelStart(level) + place) * HASH_BYTES, out, at);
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
    return copyLevels(checkLeaf(index), Proofs.height(size), out, at);
  }

  /**
   * Changes the proof of leaf {@code from} at {@code out[at]} into that of leaf {@code to}, by
   * copying only the hashes that differ. For neighbouring leaves that is two hashes on average.
   *
   * @return false, with nothing changed, if the proofs may differ in shape; copy the whole proof
   * @throws IndexOutOfBoundsException if either leaf is absent, or there is too little room
   */
  public boolean moveInclusionProof(int from, int to, byte[] out, int at) {
    int levels = Integer.SIZE - Integer.numberOfLeadingZeros(checkLeaf(from) ^ checkLeaf(to));
    if ((to | ((1 << levels) - 1)) >= size) {
      return false; // The subtree that holds both is not full.
    }
    copyLevels(to, levels, out, at);
    return true;
  }

  private int copyLevels(int index, int levels, byte[] out, int at) {
    for (int level = 0, start = 0; level < levels; start += held(level++)) {
      int sibling = (index >>> level) ^ 1;
      if (sibling <= (size - 1) >>> level) {
        Hashes.copy(nodes, (start + sibling - lowest(level)) * HASH_BYTES, out, at);
        at += HASH_BYTES;
      }
    }
    return at;
  }
}
