package org.splicesig.internal;

import static org.splicesig.internal.Format.SALT_BYTES;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.splicesig.tree.MerkleTree;
import org.splicesig.tree.Proofs;

/**
 * Assembles one batch's signatures in the canonical encoding. The signatures of neighbouring leaves
 * differ in about 80 bytes, so it keeps the last signature, changes those bytes, and copies the
 * result into an array of the exact size. Not thread-safe.
 */
public final class SignatureWriter {
  private final MerkleTree tree;
  private final int leafAt;

  // The last signature, in an array with room for the longest path.
  private byte[] draft;
  private byte @Nullable [] drafted;
  private int leaf = -1; // As a varint it is longer than any index, so the first leaf is laid out.
  private int saltAt;
  private int pathAt;
  private int end;

  public SignatureWriter(byte[] head, byte[] seal, MerkleTree tree) {
    this.tree = tree;
    leafAt = bytesSize(head.length) + bytesSize(seal.length);
    int longestPath = Proofs.inclusionLength(0, tree.size()) * HASH_BYTES;
    draft =
        new byte[leafAt + numberSize(tree.size()) + bytesSize(SALT_BYTES) + bytesSize(longestPath)];
    bytesField(draft, bytesField(draft, 0, Format.HEAD_TAG, head), Format.SEAL_TAG, seal);
  }

  /** Returns a writer of what follows the seal in each signature, for {@link #join}. */
  public static SignatureWriter ofEndings(MerkleTree tree) {
    return new SignatureWriter(new byte[0], new byte[0], tree); // Empty fields are omitted.
  }

  public static byte[] join(byte[] head, byte[] seal, byte[] ending) {
    byte[] out = new byte[bytesSize(head.length) + bytesSize(seal.length) + ending.length];
    int at = bytesField(out, bytesField(out, 0, Format.HEAD_TAG, head), Format.SEAL_TAG, seal);
    System.arraycopy(ending, 0, out, at, ending.length);
    return out;
  }

  /** Returns the length of a leaf's signature, without any splices. */
  public int length(int ofLeaf) {
    return leafAt + endingSize(ofLeaf, Proofs.inclusionLength(ofLeaf, tree.size()) * HASH_BYTES);
  }

  /** Returns the length of the fields between a signature's seal and its splices. */
  public static int endingSize(int leaf, int pathBytes) {
    return numberSize(leaf) + bytesSize(SALT_BYTES) + bytesSize(pathBytes);
  }

  /** Writes those fields, up to the first byte of the path, and returns that byte's offset. */
  public static int startEnding(
      byte[] out, int at, int leaf, byte[] salts, int from, int pathBytes) {
    at =
        numberField(
            out, numberField(out, at, Format.LEAF_INDEX_TAG, leaf), Format.SALT_TAG, SALT_BYTES);
    System.arraycopy(salts, from, out, at, SALT_BYTES);
    return numberField(out, at + SALT_BYTES, Format.PATH_TAG, pathBytes);
  }

  /**
   * Returns the signature of leaf {@code next}, whose salt is at {@code salts[from]}. The caller
   * must not modify {@code splices} afterwards, because the same array is not copied twice in a
   * row.
   */
  public byte[] write(int next, byte[] salts, int from, byte[] splices) {
    // One copy that fills the array, which the JIT then need not clear first.
    byte[] source = draft(next, salts, from, splices);
    int length = end + splices.length;
    byte[] out = new byte[length];
    System.arraycopy(source, 0, out, 0, length);
    return out;
  }

  /** Like {@link #write}, but leaves the signature at the start of an array that it will reuse. */
  public byte[] draft(int next, byte[] salts, int from, byte[] splices) {
    if (numberSize(next) != numberSize(leaf)
        || !tree.moveInclusionProof(leaf, next, draft, pathAt)) {
      layOut(next);
    }
    leaf = next;
    numberField(draft, leafAt, Format.LEAF_INDEX_TAG, leaf);
    System.arraycopy(salts, from, draft, saltAt, SALT_BYTES);
    if (splices != drafted) {
      if (draft.length < end + splices.length) {
        draft = Arrays.copyOf(draft, draft.length + splices.length);
      }
      System.arraycopy(splices, 0, draft, end, splices.length);
      drafted = splices;
    }
    return draft;
  }

  private void layOut(int next) {
    int pathBytes = Proofs.inclusionLength(next, tree.size()) * HASH_BYTES;
    saltAt = numberField(draft, leafAt + numberSize(next), Format.SALT_TAG, SALT_BYTES);
    pathAt = numberField(draft, saltAt + SALT_BYTES, Format.PATH_TAG, pathBytes);
    end = tree.copyInclusionProof(next, draft, pathAt);
    drafted = null;
  }

  /** Returns an encoded splice. Several are simply put end to end. */
  public static byte[] splice(int index, byte[] entryId, byte[] path) {
    int length = numberSize(index) + bytesSize(entryId.length) + bytesSize(path.length);
    byte[] out = new byte[bytesSize(length)];
    int at = numberField(out, 0, Format.SPLICE_TAG, length);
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
