package org.splicesig.internal;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;
import org.splicesig.RejectedException;
import org.splicesig.tree.TreeHasher;

/** The constants and hashes of signature format 1, which docs/format.md specifies. */
public final class Format {
  public static final int PLAIN_KIND = 1;
  public static final int SPLICED_KIND = 2;
  public static final int PLAIN_HEAD_BYTES = 61;
  public static final int SPLICED_HEAD_BYTES = 149;
  public static final int TREE_ID_BYTES = 16;
  public static final int SALT_BYTES = 16;
  public static final int MAX_BATCH = 1 << 20;
  public static final int MAX_EPOCH = 1 << 20;
  public static final int MAX_SPLICES = 16;
  public static final int MAX_SIGNATURE_BYTES = 1 << 16;

  /** Leaves room in a signature for the longest path and 16 of the longest splices. */
  public static final int MAX_SEAL_BYTES = 52 * 1024;

  /** "SSBN", with which a bundle begins. */
  public static final int BUNDLE_MAGIC = 0x5353424e;

  // Protobuf tags: the field's number times 8, plus 2 for bytes or 0 for a varint.
  static final int HEAD_TAG = 0x0a;
  static final int SEAL_TAG = 0x12;
  static final int LEAF_INDEX_TAG = 0x18;
  static final int SALT_TAG = 0x22;
  static final int PATH_TAG = 0x2a;
  static final int SPLICE_TAG = 0x32;
  static final int SPLICE_INDEX_TAG = 0x08;
  static final int SPLICE_ENTRY_TAG = 0x12;
  static final int SPLICE_PATH_TAG = 0x1a;

  private static final byte[] SEAL_PREFIX = "splicesig/v1\0".getBytes(US_ASCII);

  private Format() {}

  public static boolean isBundle(byte[] bytes) {
    return bytes.length >= Integer.BYTES && ByteBuffer.wrap(bytes).getInt() == BUNDLE_MAGIC;
  }

  /** Returns the bytes that a head's seal signs. */
  public static byte[] sealedData(byte[] head) {
    byte[] data = Arrays.copyOf(SEAL_PREFIX, SEAL_PREFIX.length + head.length);
    System.arraycopy(head, 0, data, SEAL_PREFIX.length, head.length);
    return data;
  }

  /** Returns the history leaf for a head and its seal, which is null if sealing failed. */
  public static byte[] entryId(byte[] head, byte @Nullable [] seal, TreeHasher hasher) {
    byte[] data = new byte[2 * HASH_BYTES];
    hasher.hash(head, 0, head.length, data, 0);
    if (seal != null) {
      hasher.hash(seal, 0, seal.length, data, HASH_BYTES);
    }
    return hasher.leaf(data);
  }

  public static RejectedException mismatch(String detail) {
    return new RejectedException(RejectedException.Reason.MISMATCH, detail);
  }

  public static RejectedException malformed(String detail) {
    return new RejectedException(RejectedException.Reason.MALFORMED, detail);
  }
}
