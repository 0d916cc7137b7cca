package org.splicesig.internal.sign;

import static org.splicesig.internal.Format.SALT_BYTES;

import org.jspecify.annotations.Nullable;
import org.splicesig.internal.SignatureWriter;
import org.splicesig.tree.MerkleTree;

/**
 * The signatures of adjacent leaves, each made only when it is asked for, and so on the thread that
 * sends it. Not thread-safe.
 */
public final class SignedRun {
  private final byte[] head;
  private final byte[] seal;
  private final MerkleTree tree;
  private final int firstLeaf;
  private final byte[] salts;
  private final byte[] splices;
  private @Nullable SignatureWriter writer;

  SignedRun(
      byte[] head, byte[] seal, MerkleTree tree, int firstLeaf, byte[] salts, byte[] splices) {
    this.head = head;
    this.seal = seal;
    this.tree = tree;
    this.firstLeaf = firstLeaf;
    this.salts = salts;
    this.splices = splices;
  }

  /** Returns the length of the signature of the message at this place in the run. */
  public int length(int place, boolean withSplices) {
    return writer().length(firstLeaf + place) + (withSplices ? splices.length : 0);
  }

  /**
   * Returns an array that begins with that signature, until the next call. Its splices come last,
   * so either length may be taken.
   */
  public byte[] signature(int place) {
    return writer().draft(firstLeaf + place, salts, place * SALT_BYTES, splices);
  }

  private SignatureWriter writer() {
    if (writer == null) {
      writer = new SignatureWriter(head, seal, tree);
    }
    return writer;
  }
}
