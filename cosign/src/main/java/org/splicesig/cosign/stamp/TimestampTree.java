package org.splicesig.cosign.stamp;

import static org.splicesig.internal.Format.SALT_BYTES;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import org.splicesig.internal.Salts;
import org.splicesig.proto.v1.TimestampResponse;
import org.splicesig.tree.MerkleTree;
import org.splicesig.tree.TreeHasher;

/** One server's tree of salted digests. Immutable. */
final class TimestampTree {
  private final byte[] salts;
  private final MerkleTree tree;

  /** Builds the tree from one or more concatenated digests. */
  TimestampTree(byte[] digests, Salts source, TreeHasher hasher) {
    int size = digests.length / HASH_BYTES;
    byte[] drawn = source.draw(size);
    salts = drawn;
    tree =
        MerkleTree.ofData(
            size,
            (i, out, at) -> {
              System.arraycopy(drawn, i * SALT_BYTES, out, at, SALT_BYTES);
              System.arraycopy(digests, i * HASH_BYTES, out, at + SALT_BYTES, HASH_BYTES);
              return at + SALT_BYTES + HASH_BYTES;
            },
            hasher);
  }

  TimestampRoot root() {
    return new TimestampRoot(tree.size(), tree.root());
  }

  /**
   * Returns the receipts of consecutive leaves, in full or in {@link CompactProofs}'s compact form.
   */
  TimestampResponse receipts(int first, int count, boolean compact, byte[] signature) {
    TimestampResponse.Builder response = TimestampResponse.newBuilder();
    if (compact) {
      response.addProofs(proof(first)).addProofs(proof(first + count - 1));
      response.setSalts(ByteString.copyFrom(salts, first * SALT_BYTES, count * SALT_BYTES));
    } else {
      for (int i = first; i < first + count; i++) {
        response.addProofs(proof(i));
      }
    }
    return response.setSignature(UnsafeByteOperations.unsafeWrap(signature)).build();
  }

  private ByteString proof(int index) {
    byte[] proof = ReceiptProof.begin(tree.size(), index, salts, index * SALT_BYTES);
    tree.copyInclusionProof(index, proof, ReceiptProof.PATH_AT);
    return UnsafeByteOperations.unsafeWrap(proof);
  }
}
