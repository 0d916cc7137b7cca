package org.splicesig.internal;

import static org.splicesig.internal.Format.SALT_BYTES;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.List;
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
  private int leaf;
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
    layOut(0);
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

  /** Returns what follows the seal in one signature, for {@link #join}. */
  public static byte[] ending(int leaf, byte[] salt, byte[] path, List<Splice> splices) {
    byte[] fields = new byte[numberSize(leaf) + bytesSize(SALT_BYTES) + bytesSize(path.length)];
    int at = numberField(fields, 0, Format.LEAF_INDEX_TAG, leaf);
    bytesField(fields, bytesField(fields, at, Format.SALT_TAG, salt), Format.PATH_TAG, path);
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    out.writeBytes(fields);
    splices.forEach(each -> out.writeBytes(splice(each.index(), each.entryId(), each.path())));
    return out.toByteArray();
  }

  /**
   * Returns the signature of leaf {@code next}, whose salt is at {@code salts[from]}. The caller
   * must not modify {@code splices} afterwards, because the same array is not copied twice in a
   * row.
   */
  public byte[] write(int next, byte[] salts, int from, byte[] splices) {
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
    // One copy that fills the array, which the JIT then need not clear first.
    int length = end + splices.length;
    byte[] out = new byte[length];
    System.arraycopy(draft, 0, out, 0, length);
    return out;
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
