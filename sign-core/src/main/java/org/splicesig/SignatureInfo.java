package org.splicesig;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.splicesig.internal.Format;
import org.splicesig.internal.SignatureReader;
import org.splicesig.keys.KeyId;
import org.splicesig.tree.TreeHasher;

/** What a signature holds. Reading one verifies nothing: every field is a claim. Immutable. */
public final class SignatureInfo {
  private final byte[] bytes;
  private final SignatureReader fields = new SignatureReader();
  private final Head head;

  private SignatureInfo(byte[] signature) throws RejectedException {
    bytes = signature;
    fields.read(bytes);
    head = Head.parse(fields.head(bytes));
    fields.checkBounds(head.batchSize(), head.history().map(Head.History::size).orElse(0));
  }

  /**
   * Reads a signature, and checks its encoding, lengths and bounds.
   *
   * @throws RejectedException as malformed or unsupported
   */
  public static SignatureInfo parse(byte[] signature) throws RejectedException {
    return new SignatureInfo(signature.clone());
  }

  /** Returns the id of the key that it claims to be made with. */
  public KeyId keyId() {
    return head.keyId();
  }

  /** Returns the head, which all the signatures of a batch share. */
  public Head head() {
    return head;
  }

  /** Returns the public-key signature on the head. */
  public byte[] seal() {
    return fields.seal(bytes);
  }

  /** Returns the id by which later signatures vouch for this head and seal. */
  public byte[] entryId() {
    return Format.entryId(head.bytes(), seal(), new TreeHasher());
  }

  /** Returns the message's place in its batch, from 0. */
  public int leafIndex() {
    return fields.leafIndex();
  }

  /** Returns the history indexes of the earlier entries that it splices to, in ascending order. */
  public List<Integer> splicedIndexes() {
    return IntStream.range(0, fields.spliceCount()).mapToObj(fields::spliceIndex).toList();
  }

  /**
   * Returns the signature without its splices, which is smaller to store. It is still valid, but a
   * verifier of many such signatures may need more public-key checks.
   */
  public byte[] withoutSplices() {
    return Arrays.copyOf(bytes, fields.splicesAt());
  }
}
