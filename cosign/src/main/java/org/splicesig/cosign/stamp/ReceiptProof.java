package org.splicesig.cosign.stamp;

import static org.splicesig.internal.Format.SALT_BYTES;
import static org.splicesig.internal.Format.malformed;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.internal.LeafHasher;
import org.splicesig.tree.InclusionVerifier;
import org.splicesig.tree.Proofs;
import org.splicesig.tree.TreeHasher;

/**
 * The part of a receipt that comes before its signature, as docs/timestamps.md specifies it:
 *
 * <pre>"SSTS" ‖ version (1) ‖ size (4) ‖ index (4) ‖ salt (16) ‖ path</pre>
 *
 * <p>A leaf is that of a batch, with an empty context: {@code salt ‖ digest}.
 */
public final class ReceiptProof {
  public static final int VERSION = 1;
  public static final int MAX_TREE = 1 << 20;

  /** A signature begins with 0x0a, so neither can be read as the other. */
  private static final byte[] MAGIC = {'S', 'S', 'T', 'S'};

  private static final int VERSION_AT = 4;
  private static final int SIZE_AT = 5;
  private static final int INDEX_AT = 9;
  private static final int SALT_AT = 13;
  static final int PATH_AT = SALT_AT + SALT_BYTES;

  private ReceiptProof() {}

  public static boolean hasMagic(byte[] bytes) {
    return bytes.length >= MAGIC.length
        && Arrays.equals(bytes, 0, MAGIC.length, MAGIC, 0, MAGIC.length);
  }

  /** Checks the proof with which these bytes begin, and returns its length. */
  public static int measure(byte[] bytes) throws RejectedException {
    if (!hasMagic(bytes)) {
      throw malformed("this is not a timestamp receipt");
    }
    if (bytes.length > VERSION_AT && bytes[VERSION_AT] != VERSION) {
      throw new RejectedException(
          RejectedException.Reason.UNSUPPORTED,
          "this release knows receipts of version 1, not " + Byte.toUnsignedInt(bytes[VERSION_AT]));
    }
    if (bytes.length >= PATH_AT) {
      int size = size(bytes);
      int index = index(bytes);
      if (size > MAX_TREE || index < 0 || index >= size) {
        throw malformed("the receipt's tree size or index is out of range");
      }
      int length = length(index, size);
      if (length <= bytes.length) {
        return length;
      }
    }
    throw malformed("the receipt is cut short");
  }

  public static int size(byte[] proof) {
    return ByteBuffer.wrap(proof).getInt(SIZE_AT);
  }

  public static int index(byte[] proof) {
    return ByteBuffer.wrap(proof).getInt(INDEX_AT);
  }

  private static int length(int index, int size) {
    return PATH_AT + Proofs.inclusionLength(index, size) * HASH_BYTES;
  }

  /** Returns a proof that lacks only its path. */
  static byte[] begin(int size, int index, byte[] salts, int saltAt) {
    byte[] proof = new byte[length(index, size)];
    ByteBuffer.wrap(proof).put(MAGIC).put((byte) VERSION).putInt(size).putInt(index);
    System.arraycopy(salts, saltAt, proof, SALT_AT, SALT_BYTES);
    return proof;
  }

  /** Computes roots from validated proofs, at about two hashes each in order. Not thread-safe. */
  public static final class Follower {
    private final TreeHasher hasher = new TreeHasher();
    private final LeafHasher leaves = new LeafHasher(hasher);
    private final InclusionVerifier paths = new InclusionVerifier(hasher);
    private final byte[] leaf = new byte[HASH_BYTES];

    /** Returns the root that the proof gives for this digest. A wrong digest gives a wrong root. */
    public TimestampRoot follow(byte[] proof, byte[] digest) {
      leaves.hash(proof, SALT_AT, Message.ofDigest(digest), leaf, 0);
      int size = size(proof);
      return new TimestampRoot(size, paths.rootOf(leaf, index(proof), size, proof, PATH_AT));
    }
  }
}
