package org.splicesig.cosign.stamp;

import static org.splicesig.internal.Format.SALT_BYTES;
import static org.splicesig.internal.Format.malformed;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.Arrays;
import java.util.List;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.internal.LeafHasher;
import org.splicesig.proto.v1.TimestampResponse;
import org.splicesig.tree.TreeHasher;

/**
 * The part of a server's tree above one request's leaves, rebuilt from a compact response. That
 * takes no more hashes than checking whole proofs would, and spares sending them. Immutable.
 *
 * <p>At each level the leaves' ancestors are a run of nodes. The sibling to the left of the run, if
 * it needs one, is in the first leaf's proof, and that to the right is in the last leaf's. Every
 * other hash is computed here, so all the proofs lead to {@link #root} whatever the server sent.
 */
public final class CompactProofs {
  private final int size;
  private final int first;
  private final byte[] salts;

  /** For each level, the run and its outer siblings, from an even index on. The root is last. */
  private final byte[][] levels;

  /** Rebuilds the tree above one or more digests, or rejects a response of another shape. */
  public CompactProofs(TimestampResponse response, List<byte[]> digests) throws RejectedException {
    if (response.getProofsCount() != 2
        || response.getSalts().size() != digests.size() * SALT_BYTES) {
      throw malformed("there is not one for each digest");
    }
    byte[] left = whole(response.getProofs(0).toByteArray());
    byte[] right = whole(response.getProofs(1).toByteArray());
    size = ReceiptProof.size(left);
    first = ReceiptProof.index(left);
    if (ReceiptProof.size(right) != size
        || ReceiptProof.index(right) - first != digests.size() - 1) {
      throw malformed("the first and last proofs do not enclose the digests");
    }
    salts = response.getSalts().toByteArray();
    levels = new byte[1 + Integer.SIZE - Integer.numberOfLeadingZeros(size - 1)][];
    for (int level = 0; level < levels.length; level++) {
      int end = Math.min((ReceiptProof.index(right) >>> level) | 1, (size - 1) >>> level) + 1;
      levels[level] = new byte[offset(level, end)];
    }
    copySiblings(left);
    copySiblings(right);
    hash(digests);
  }

  private static byte[] whole(byte[] proof) throws RejectedException {
    if (ReceiptProof.measure(proof) != proof.length) {
      throw malformed("its path is too long");
    }
    return proof;
  }

  private int offset(int level, int index) {
    return (index - ((first >>> level) & ~1)) * HASH_BYTES;
  }

  /** Returns where a leaf's sibling at some level is kept, or -1 if it has none there. */
  private int siblingAt(int level, int leaf) {
    int sibling = (leaf >>> level) ^ 1;
    return sibling <= (size - 1) >>> level ? offset(level, sibling) : -1;
  }

  /** Copies a proof's siblings into the levels. {@link #hash} overwrites those inside a run. */
  private void copySiblings(byte[] proof) {
    int leaf = ReceiptProof.index(proof);
    for (int level = 0, from = ReceiptProof.PATH_AT; from < proof.length; level++) {
      int at = siblingAt(level, leaf);
      if (at >= 0) {
        System.arraycopy(proof, from, levels[level], at, HASH_BYTES);
        from += HASH_BYTES;
      }
    }
  }

  private void hash(List<byte[]> digests) {
    TreeHasher hasher = new TreeHasher();
    LeafHasher leaves = new LeafHasher(hasher);
    for (int i = 0; i < digests.size(); i++) {
      leaves.hash(
          salts, i * SALT_BYTES, Message.ofDigest(digests.get(i)), levels[0], offset(0, first + i));
    }
    for (int level = 1; level < levels.length; level++) {
      join(levels[level - 1], levels[level], offset(level, first >>> level), hasher);
    }
  }

  private static void join(byte[] children, byte[] parents, int out, TreeHasher hasher) {
    for (int in = 0; in < children.length; in += 2 * HASH_BYTES, out += HASH_BYTES) {
      if (in + HASH_BYTES < children.length) {
        hasher.node(children, in, children, in + HASH_BYTES, parents, out);
      } else {
        System.arraycopy(children, in, parents, out, HASH_BYTES);
      }
    }
  }

  public TimestampRoot root() {
    return new TimestampRoot(size, Arrays.copyOf(levels[levels.length - 1], HASH_BYTES));
  }

  /** Returns the proof of the request's digest {@code i}. */
  public byte[] proof(int i) {
    byte[] proof = ReceiptProof.begin(size, first + i, salts, i * SALT_BYTES);
    for (int level = 0, to = ReceiptProof.PATH_AT; to < proof.length; level++) {
      int at = siblingAt(level, first + i);
      if (at >= 0) {
        System.arraycopy(levels[level], at, proof, to, HASH_BYTES);
        to += HASH_BYTES;
      }
    }
    return proof;
  }
}
