package org.splicesig.internal;

import static org.splicesig.internal.Format.malformed;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.splicesig.RejectedException;
import org.splicesig.tree.Proofs;

/**
 * Finds a signature's fields in place, and keeps only their offsets. Reusable; not thread-safe.
 *
 * <p>A protobuf parser would accept many encodings, copy every field and need a second pass to
 * prove the bytes canonical. This accepts the one canonical form: fields in order, once each,
 * omitted when zero or empty, with shortest varints.
 */
public final class SignatureReader {
  /** Where a bytes field's content lies. An absent field is empty. */
  static final class Span {
    int at;
    int length;

    int end() {
      return at + length;
    }

    byte[] copy(byte[] signature) {
      return Arrays.copyOfRange(signature, at, end());
    }
  }

  static final class SpliceFields {
    int index;
    final Span entryId = new Span();
    final Span path = new Span();
  }

  private final Span head = new Span();
  final Span seal = new Span();
  final Span salt = new Span();
  final Span path = new Span();
  private int leafIndex;
  private int spliceCount;

  /** Grown on demand. Splices beyond the 16th share one spare slot, and fail checkBounds. */
  SpliceFields[] splices = {};

  private int position;

  /** Checks that the encoding is canonical. */
  public void read(byte[] signature) throws RejectedException {
    int end = signature.length;
    if (Format.isBundle(signature)) {
      throw malformed("this is a bundle, which proves a list, and not one message's signature");
    }
    if (end > Format.MAX_SIGNATURE_BYTES) {
      throw malformed("a signature has at most 65536 bytes, not " + end);
    }
    position = 0;
    bytesField(signature, end, Format.HEAD_TAG, head);
    bytesField(signature, end, Format.SEAL_TAG, seal);
    leafIndex = numberField(signature, end, Format.LEAF_INDEX_TAG);
    bytesField(signature, end, Format.SALT_TAG, salt);
    bytesField(signature, end, Format.PATH_TAG, path);
    for (spliceCount = 0; skipTag(signature, end, Format.SPLICE_TAG); spliceCount++) {
      int length = length(signature, end);
      readSplice(signature, position + length, Math.min(spliceCount, Format.MAX_SPLICES));
    }
    if (position != end) {
      throw notCanonical();
    }
  }

  private void readSplice(byte[] signature, int end, int slot) throws RejectedException {
    if (slot == splices.length) {
      splices = Arrays.copyOf(splices, slot + 1);
      splices[slot] = new SpliceFields();
    }
    SpliceFields splice = splices[slot];
    splice.index = numberField(signature, end, Format.SPLICE_INDEX_TAG);
    bytesField(signature, end, Format.SPLICE_ENTRY_TAG, splice.entryId);
    bytesField(signature, end, Format.SPLICE_PATH_TAG, splice.path);
    if (position != end) {
      throw notCanonical();
    }
  }

  /** Checks every length and index against a head's sizes. For kind 1, the history size is 0. */
  public void checkBounds(int batchSize, int historySize) throws RejectedException {
    if (seal.length == 0) {
      throw malformed("there is no seal");
    }
    if (salt.length != Format.SALT_BYTES) {
      throw malformed("the salt is not 16 bytes long");
    }
    checkPath("the leaf", leafIndex, batchSize, path);
    if (spliceCount > Format.MAX_SPLICES) {
      throw malformed("there are more than 16 splices");
    }
    for (int i = 0; i < spliceCount; i++) {
      SpliceFields splice = splices[i];
      checkPath("a splice", splice.index, historySize, splice.path);
      if (splice.entryId.length != HASH_BYTES) {
        throw malformed("a splice's entry id is not 32 bytes long");
      }
      if (i > 0 && splice.index <= splices[i - 1].index) {
        throw malformed("the splices are not in ascending order");
      }
    }
  }

  private static void checkPath(String of, int index, int size, Span path)
      throws RejectedException {
    if (index < 0 || index >= size) {
      throw malformed("the index of " + of + " is out of range");
    }
    if (path.length != Proofs.inclusionLength(index, size) * HASH_BYTES) {
      throw malformed("the path of " + of + " has the wrong length");
    }
  }

  public byte[] head(byte[] signature) {
    return head.copy(signature);
  }

  public byte[] seal(byte[] signature) {
    return seal.copy(signature);
  }

  public byte[] salt(byte[] signature) {
    return salt.copy(signature);
  }

  public byte[] path(byte[] signature) {
    return path.copy(signature);
  }

  /** Returns the splices, of which there must be at most 16. */
  public List<Splice> splices(byte[] signature) {
    List<Splice> copies = new ArrayList<>(spliceCount);
    for (int i = 0; i < spliceCount; i++) {
      SpliceFields splice = splices[i];
      copies.add(
          new Splice(splice.index, splice.entryId.copy(signature), splice.path.copy(signature)));
    }
    return copies;
  }

  /** Returns whether the signature holds exactly this head and seal. */
  boolean holds(byte[] signature, byte[] someHead, byte[] someSeal) {
    return Arrays.equals(signature, head.at, head.end(), someHead, 0, someHead.length)
        && Arrays.equals(signature, seal.at, seal.end(), someSeal, 0, someSeal.length);
  }

  public int leafIndex() {
    return leafIndex;
  }

  /** Returns where the splices begin; they run to the signature's end. */
  public int splicesAt() {
    return path.end();
  }

  public int spliceCount() {
    return spliceCount;
  }

  public int spliceIndex(int i) {
    return splices[i].index;
  }

  private void bytesField(byte[] in, int end, int tag, Span span) throws RejectedException {
    span.length = 0;
    if (skipTag(in, end, tag)) {
      span.length = length(in, end);
      if (span.length == 0) {
        throw notCanonical();
      }
    }
    span.at = position;
    position += span.length;
  }

  /** Reads a uint32. One of 2^31 or more comes back negative. */
  private int numberField(byte[] in, int end, int tag) throws RejectedException {
    if (!skipTag(in, end, tag)) {
      return 0;
    }
    int value = varint(in, end);
    if (value == 0) {
      throw notCanonical();
    }
    return value;
  }

  private boolean skipTag(byte[] in, int end, int tag) {
    if (position < end && in[position] == tag) {
      position++;
      return true;
    }
    return false;
  }

  private int length(byte[] in, int end) throws RejectedException {
    int length = varint(in, end);
    if (length < 0 || length > end - position) {
      throw notCanonical();
    }
    return length;
  }

  private int varint(byte[] in, int end) throws RejectedException {
    int value = 0;
    for (int shift = 0; shift <= 28 && position < end; shift += 7) {
      int b = in[position++];
      value |= (b & 0x7f) << shift;
      if (b >= 0) {
        boolean padded = b == 0 && shift > 0;
        boolean over32Bits = shift == 28 && b > 0x0f;
        if (padded || over32Bits) {
          break;
        }
        return value;
      }
    }
    throw notCanonical();
  }

  private static RejectedException notCanonical() {
    return malformed("the bytes are cut short, or are not a signature's canonical encoding");
  }
}
