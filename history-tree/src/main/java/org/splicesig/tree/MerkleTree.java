package org.splicesig.tree;

import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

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
     * the array, or build another tree with the same hasher.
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
    byte[] nodes = allocate(size);
    for (int i = 0; i < size; i++) {
      leaves.write(i, nodes, i * HASH_BYTES);
    }
    return join(size, nodes, hasher, null);
  }

  /**
   * Builds the tree whose leaves are {@code H(0x00 ‖ data)}, asking for the data in order. If the
   * JVM has the {@code jdk.incubator.vector} module and the CPU has 512-bit vectors, a process that
   * builds many large trees switches to hashing sixteen nodes at a time.
   *
   * @throws IllegalArgumentException unless the size is from 1 to {@link #MAX_SIZE}, or if a leaf
   *     has more than {@link LeafData#MAX_BYTES}
   */
  public static MerkleTree ofData(int size, LeafData data, TreeHasher hasher) {
    LaneHasher lanes = VectorSelector.lanesFor(size, hasher);
    if (!VectorSelector.watches(size)) {
      return ofData(size, data, hasher, lanes);
    }
    long start = System.nanoTime();
    MerkleTree tree = ofData(size, data, hasher, lanes);
    VectorSelector.built(size, System.nanoTime() - start);
    return tree;
  }

  static MerkleTree ofData(int size, LeafData data, TreeHasher hasher, @Nullable LaneHasher lanes) {
    byte[] nodes = allocate(size);
    int done = lanes == null ? 0 : lanes.leaves(data, size, nodes);
    byte[] leaf = LaneHasher.newLeaf();
    for (int i = done; i < size; i++) {
      hasher.hash(leaf, 0, LaneHasher.fill(leaf, data, i), nodes, i * HASH_BYTES);
    }
    return join(size, nodes, hasher, lanes);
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

  /** Fills in the levels above the leaves. */
  private static MerkleTree join(
      int size, byte[] nodes, TreeHasher hasher, @Nullable LaneHasher lanes) {
    int in = 0;
    int out = size * HASH_BYTES;
    for (int width = size; width > 1; width = (width + 1) / 2) {
      int done = lanes == null ? 0 : lanes.nodes(nodes, in, out, width / 2);
      in += done * 2 * HASH_BYTES;
      out += done * HASH_BYTES;
      for (int pair = done; pair < width / 2; pair++, in += 2 * HASH_BYTES, out += HASH_BYTES) {
        hasher.node(nodes, in, nodes, in + HASH_BYTES, nodes, out);
      }
      if (width % 2 == 1) {
        System.arraycopy(nodes, in, nodes, out, HASH_BYTES);
        in += HASH_BYTES;
        out += HASH_BYTES;
      }
    }
    return new MerkleTree(size, nodes);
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
