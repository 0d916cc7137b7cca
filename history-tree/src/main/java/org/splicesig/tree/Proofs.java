package org.splicesig.tree;

import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.Arrays;
import java.util.Objects;

/**
 * Checks proofs. Any argument may come from an adversary: an index out of range or a hash of the
 * wrong length gives {@code false}, never an exception. Thread-safe.
 */
public final class Proofs {
  private Proofs() {}

  /**
   * Returns the number of hashes in a leaf's inclusion proof.
   *
   * @throws IndexOutOfBoundsException unless {@code 0 <= index < size}
   */
  public static int inclusionLength(long index, long size) {
    Objects.checkIndex(index, size);
    // Below the level where its path joins the last leaf's, a node always has a sibling. Above,
    // it is on the right edge and has one only if it is a right child.
    int inner = Long.SIZE - Long.numberOfLeadingZeros(index ^ (size - 1));
    return inner + Long.bitCount(index >>> inner);
  }

  /** Returns whether the proof puts the leaf at that index of the tree with that size and root. */
  public static boolean verifyInclusion(
      byte[] leafHash, long index, long size, byte[] proof, byte[] root) {
    return new InclusionVerifier().verify(leafHash, index, size, proof, 0, proof.length, root);
  }

  /**
   * Returns whether the proof shows that the new tree begins with the old one's leaves. An empty
   * old tree is refused, since nothing is proved of it. Equal sizes need an empty proof.
   */
  public static boolean verifyConsistency(
      long oldSize, byte[] oldRoot, long newSize, byte[] newRoot, byte[] proof) {
    if (oldSize < 1
        || oldSize > newSize
        || oldRoot.length != HASH_BYTES
        || newRoot.length != HASH_BYTES) {
      return false;
    }
    if (oldSize == newSize) {
      return proof.length == 0 && Arrays.equals(oldRoot, newRoot);
    }
    // Climb from the old tree's last full subtree. Left siblings are in both trees, and right
    // ones in the new tree alone.
    int level = Long.numberOfTrailingZeros(oldSize);
    long index = (oldSize - 1) >>> level;
    long last = (newSize - 1) >>> level;
    int at = index == 0 ? 0 : HASH_BYTES;
    if (proof.length != at + inclusionLength(index, last + 1) * HASH_BYTES) {
      return false;
    }
    byte[] oldHash = Arrays.copyOf(index == 0 ? oldRoot : proof, HASH_BYTES);
    byte[] newHash = oldHash.clone();
    TreeHasher hasher = new TreeHasher();
    for (; last > 0; index >>>= 1, last >>>= 1) {
      if (index % 2 == 1) {
        hasher.node(proof, at, oldHash, 0, oldHash, 0);
        hasher.node(proof, at, newHash, 0, newHash, 0);
        at += HASH_BYTES;
      } else if (index < last) {
        hasher.node(newHash, 0, proof, at, newHash, 0);
        at += HASH_BYTES;
      }
    }
    return Arrays.equals(oldHash, oldRoot) && Arrays.equals(newHash, newRoot);
  }

  /** Returns the level of the root in a tree of at least one leaf. */
  static int height(long size) {
    return Long.SIZE - Long.numberOfLeadingZeros(size - 1);
  }
}
