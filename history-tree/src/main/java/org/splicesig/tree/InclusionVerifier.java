package org.splicesig.tree;

import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.Arrays;
import java.util.Objects;

/**
 * Checks inclusion proofs, sharing work between one good proof and the next in the same tree.
 *
 * <p>It hashes only up to the level where the new path meets the last good one, and compares the
 * rest byte for byte. Leaves taken in order cost one node hash each on average, whatever the tree's
 * size. Its verdicts are those of {@link Proofs#verifyInclusion}. Not thread-safe.
 */
public final class InclusionVerifier {
  private final TreeHasher hasher;
  private final byte[] knownRoot = new byte[HASH_BYTES];
  private long knownSize; // 0 when nothing is known
  private long knownIndex;

  /** The last good leaf and its ancestors, by level. */
  private byte[] nodes = new byte[0];

  /** The last good proof, aligned with the array's end because paths share their upper hashes. */
  private byte[] siblings = new byte[0];

  private final byte[] expected = new byte[HASH_BYTES];

  /** Creates a verifier that remembers nothing yet. */
  public InclusionVerifier() {
    this(new TreeHasher());
  }

  /** Creates one that shares a hasher with other work on the same thread. */
  public InclusionVerifier(TreeHasher hasher) {
    this.hasher = hasher;
  }

  /**
   * Returns whether {@code proofBytes} bytes at {@code proof[at]} put the leaf at that index of the
   * tree with that size and root.
   *
   * @throws IndexOutOfBoundsException if that range lies outside the array
   */
  public boolean verify(
      byte[] leafHash, long index, long size, byte[] proof, int at, int proofBytes, byte[] root) {
    Objects.checkFromIndexSize(at, proofBytes, proof.length);
    if (index < 0
        || index >= size
        || leafHash.length != HASH_BYTES
        || root.length != HASH_BYTES
        || proofBytes != Proofs.inclusionLength(index, size) * HASH_BYTES) {
      return false;
    }
    boolean sameTree =
        size == knownSize && index != knownIndex && Hashes.same(root, 0, knownRoot, 0);
    knownSize = 0; // What follows overwrites the last good path.
    boolean good =
        sameTree
            ? joinsKnownPath(leafHash, index, size, proof, at, at + proofBytes)
            : reachesRoot(leafHash, index, size, proof, at, proofBytes, root);
    if (good) {
      knownSize = size;
      knownIndex = index;
    }
    return good;
  }

  /**
   * Returns the root to which a proof leads, for formats that sign the root and do not send it.
   * This proves nothing until the caller has reason to trust that root together with the size.
   *
   * @throws IndexOutOfBoundsException if there is no such leaf, or the array ends before its proof
   * @throws IllegalArgumentException unless the leaf's hash has 32 bytes
   */
  public byte[] rootOf(byte[] leafHash, long index, long size, byte[] proof, int at) {
    int proofBytes = Proofs.inclusionLength(index, size) * HASH_BYTES;
    if (leafHash.length != HASH_BYTES) {
      throw new IllegalArgumentException("a hash has 32 bytes, not " + leafHash.length);
    }
    if (size != knownSize || !verify(leafHash, index, size, proof, at, proofBytes, knownRoot)) {
      knownSize = 0;
      int top = climbToRoot(leafHash, index, size, proof, at, proofBytes);
      Hashes.copy(nodes, top, knownRoot, 0);
      knownSize = size;
      knownIndex = index;
    }
    return knownRoot.clone();
  }

  private boolean reachesRoot(
      byte[] leafHash, long index, long size, byte[] proof, int at, int proofBytes, byte[] root) {
    Hashes.copy(root, 0, knownRoot, 0);
    int top = climbToRoot(leafHash, index, size, proof, at, proofBytes);
    return Hashes.same(nodes, top, knownRoot, 0);
  }

  /** Hashes the whole path, and returns the root's offset in {@link #nodes}. */
  private int climbToRoot(
      byte[] leafHash, long index, long size, byte[] proof, int at, int proofBytes) {
    int height = Proofs.height(size);
    if (nodes.length < (height + 1) * HASH_BYTES) {
      nodes = new byte[(height + 1) * HASH_BYTES];
      siblings = new byte[height * HASH_BYTES];
    }
    System.arraycopy(proof, at, siblings, siblings.length - proofBytes, proofBytes);
    climb(leafHash, index, size, siblings.length - proofBytes, height);
    return height * HASH_BYTES;
  }

  private boolean joinsKnownPath(
      byte[] leafHash, long index, long size, byte[] proof, int at, int end) {
    // At this level the two leaves' ancestors are siblings, and above it they are the same nodes.
    int level = Long.SIZE - 1 - Long.numberOfLeadingZeros(index ^ knownIndex);
    int shared = Proofs.inclusionLength(index >>> (level + 1), ((size - 1) >>> (level + 1)) + 1);
    int sharedBytes = shared * HASH_BYTES;
    int sharedAt = siblings.length - sharedBytes;
    int ownBytes = end - at - sharedBytes;
    if (!Arrays.equals(proof, end - sharedBytes, end, siblings, sharedAt, siblings.length)) {
      return false;
    }
    Hashes.copy(siblings, sharedAt - HASH_BYTES, expected, 0);
    System.arraycopy(proof, at, siblings, sharedAt - ownBytes, ownBytes);
    if (!Hashes.same(siblings, sharedAt - HASH_BYTES, nodes, level * HASH_BYTES)) {
      return false;
    }
    climb(leafHash, index, size, sharedAt - ownBytes, level);
    return Hashes.same(nodes, level * HASH_BYTES, expected, 0);
  }

  /** Fills {@link #nodes} up to level {@code top}, from the siblings that start at {@code at}. */
  private void climb(byte[] leafHash, long index, long size, int at, int top) {
    Hashes.copy(leafHash, 0, nodes, 0);
    long last = size - 1;
    for (int in = 0; in < top * HASH_BYTES; in += HASH_BYTES, index >>>= 1, last >>>= 1) {
      if ((index & 1) == 1) {
        hasher.node(siblings, at, nodes, in, nodes, in + HASH_BYTES);
        at += HASH_BYTES;
      } else if (index < last) {
        hasher.node(nodes, in, siblings, at, nodes, in + HASH_BYTES);
        at += HASH_BYTES;
      } else {
        Hashes.copy(nodes, in, nodes, in + HASH_BYTES);
      }
    }
  }
}
