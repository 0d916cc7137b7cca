package org.splicesig;

import static org.splicesig.internal.Format.malformed;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.Optional;
import org.splicesig.internal.Format;
import org.splicesig.keys.KeyId;

/**
 * The part of a signature that is sealed: it describes a batch, and in spliced mode the history
 * before it. Until the signature is verified, every field is only a claim. Immutable.
 */
public final class Head {
  private final byte[] bytes;

  private Head(byte[] bytes) {
    this.bytes = bytes;
  }

  /**
   * Reads a head, and checks its length and bounds.
   *
   * @throws RejectedException as malformed or unsupported
   */
  public static Head parse(byte[] bytes) throws RejectedException {
    if (bytes.length == 0) {
      throw malformed("there is no head");
    }
    Head head = new Head(bytes.clone());
    int kind = head.kind();
    if (kind != Format.PLAIN_KIND && kind != Format.SPLICED_KIND) {
      throw new RejectedException(
          RejectedException.Reason.UNSUPPORTED, "this release knows kinds 1 and 2, not " + kind);
    }
    boolean spliced = kind == Format.SPLICED_KIND;
    if (bytes.length != (spliced ? Format.SPLICED_HEAD_BYTES : Format.PLAIN_HEAD_BYTES)) {
      throw malformed("a head of kind " + kind + " cannot have " + bytes.length + " bytes");
    }
    if (head.bytes[17] < 0) {
      throw malformed("the time is out of range");
    }
    if (head.batchSize() < 1 || head.batchSize() > Format.MAX_BATCH) {
      throw malformed("the batch size is out of range");
    }
    if (spliced) {
      History history = head.new History();
      if (history.index() < 0 || history.index() >= Format.MAX_EPOCH) {
        throw malformed("the head's index is out of range");
      }
      if (history.size() < 0 || history.size() > history.index()) {
        throw malformed("the history is larger than the head's index");
      }
    }
    return head;
  }

  /** Returns 1 for simple and Merkle modes, or 2 for spliced mode. */
  public int kind() {
    return Byte.toUnsignedInt(bytes[0]);
  }

  /** Returns the id of the key that sealed it. */
  public KeyId keyId() {
    return KeyId.of(range(1, KeyId.BYTES));
  }

  /** Returns when it was made, by the signer's clock. */
  public Instant time() {
    return Instant.ofEpochMilli(ByteBuffer.wrap(bytes).getLong(17));
  }

  /** Returns the number of messages in the batch. */
  public int batchSize() {
    return intAt(25);
  }

  /** Returns the root of the batch's Merkle tree. */
  public byte[] batchRoot() {
    return range(29, HASH_BYTES);
  }

  /** Returns the fields that describe earlier heads, or empty for a head of kind 1. */
  public Optional<History> history() {
    return kind() == Format.SPLICED_KIND ? Optional.of(new History()) : Optional.empty();
  }

  /** Returns the head's encoding. */
  public byte[] bytes() {
    return bytes.clone();
  }

  private int intAt(int offset) {
    return ByteBuffer.wrap(bytes).getInt(offset);
  }

  private byte[] range(int offset, int length) {
    return Arrays.copyOfRange(bytes, offset, offset + length);
  }

  /** The history that a head of kind 2 commits to. Immutable. */
  public final class History {
    private History() {}

    /** Returns the 16 random bytes that name the epoch. */
    public byte[] treeId() {
      return range(61, Format.TREE_ID_BYTES);
    }

    /** Returns this head's place in the history. */
    public int index() {
      return intAt(77);
    }

    /** Returns the number of entries covered: below the index while earlier seals are in flight. */
    public int size() {
      return intAt(81);
    }

    /** Returns the root of the history tree at that size. */
    public byte[] root() {
      return range(85, HASH_BYTES);
    }

    /**
     * Returns the id of the last entry covered. At size 0, returns the id of the previous epoch's
     * last entry, or zeros if there is none.
     */
    public byte[] previousEntryId() {
      return range(117, HASH_BYTES);
    }
  }
}
