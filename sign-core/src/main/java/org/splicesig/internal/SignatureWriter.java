package org.splicesig.internal;

import static org.splicesig.internal.Format.SALT_BYTES;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.Arrays;
import org.splicesig.tree.MerkleTree;
import org.splicesig.tree.Proofs;

/**
 * Assembles one batch's signatures in canonical encoding, each straight into an array of its exact
 * size. Thread-safe.
 */
public final class SignatureWriter {
  private final byte[] headAndSeal;
  private final MerkleTree tree;
  private final byte[] salts;

  public SignatureWriter(byte[] head, byte[] seal, MerkleTree tree, byte[] salts) {
    this.tree = tree;
    this.salts = salts;
    headAndSeal = new byte[bytesSize(head.length) + bytesSize(seal.length)];
    int at = bytesField(headAndSeal, 0, Format.HEAD_TAG, head);
    bytesField(headAndSeal, at, Format.SEAL_TAG, seal);
  }

  /** Returns a leaf's signature, ending in what {@link #appendSplice} made. */
  public byte[] write(int leaf, byte[] splices) {
    int pathBytes = Proofs.inclusionLength(leaf, tree.size()) * HASH_BYTES;
    int rest = numberSize(leaf) + bytesSize(SALT_BYTES) + bytesSize(pathBytes) + splices.length;
    byte[] out = Arrays.copyOf(headAndSeal, headAndSeal.length + rest);
    int at = numberField(out, headAndSeal.length, Format.LEAF_INDEX_TAG, leaf);
    at = numberField(out, at, Format.SALT_TAG, SALT_BYTES);
    System.arraycopy(salts, leaf * SALT_BYTES, out, at, SALT_BYTES);
    at = numberField(out, at + SALT_BYTES, Format.PATH_TAG, pathBytes);
    at = tree.copyInclusionProof(leaf, out, at);
    System.arraycopy(splices, 0, out, at, splices.length);
    return out;
  }

  /** Returns encoded splices with one more. */
  public static byte[] appendSplice(byte[] splices, int index, byte[] entryId, byte[] path) {
    int length = numberSize(index) + bytesSize(entryId.length) + bytesSize(path.length);
    byte[] out = Arrays.copyOf(splices, splices.length + bytesSize(length));
    int at = numberField(out, splices.length, Format.SPLICE_TAG, length);
    at = numberField(out, at, Format.SPLICE_INDEX_TAG, index);
    at = bytesField(out, at, Format.SPLICE_ENTRY_TAG, entryId);
    bytesField(out, at, Format.SPLICE_PATH_TAG, path);
    return out;
  }

  private static int bytesField(byte[] out, int at, int tag, byte[] value) {
    at = numberField(out, at, tag, value.length);
    System.arraycopy(value, 0, out, at, value.length);
    return at + value.length;
  }

  /** Writes a tag and a varint, which also begins a bytes field; nothing for zero. */
  private static int numberField(byte[] out, int at, int tag, int value) {
    if (value != 0) {
      out[at++] = (byte) tag;
      for (; value > 0x7f; value >>>= 7) {
        out[at++] = (byte) (value | 0x80);
      }
      out[at++] = (byte) value;
    }
    return at;
  }

  private static int bytesSize(int length) {
    return numberSize(length) + length;
  }

  private static int numberSize(int value) {
    return value == 0 ? 0 : 1 + (Integer.SIZE - Integer.numberOfLeadingZeros(value) + 6) / 7;
  }
}
