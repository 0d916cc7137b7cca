package org.splicesig.internal;

import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.Head;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.tree.InclusionVerifier;
import org.splicesig.tree.TreeHasher;

/**
 * Makes every check that needs no key: the encoding, the bounds, and the hashes from the message
 * and each splice up to the head.
 *
 * <p>It remembers the last signature that passed. Where the next has the same bytes it reuses the
 * work, which changes no verdict. Not thread-safe.
 */
public final class HashChecker {
  /**
   * What a signature proves if its seal is good.
   *
   * @param entry the head that covers the message, with its seal
   * @param spliced the entries that its splices prove to be in that head's history
   */
  public record Claim(Entry entry, List<EntryId> spliced) {}

  private static final byte[] NONE = {};

  private final SignatureReader fields = new SignatureReader();
  private final TreeHasher hasher = new TreeHasher();
  private final LeafHasher leaves = new LeafHasher(hasher);
  private final InclusionVerifier batchPaths = new InclusionVerifier(hasher);
  private final InclusionVerifier historyPaths = new InclusionVerifier(hasher);
  private final byte[] leaf = new byte[HASH_BYTES];

  // The head most recently read, which is that of the claim if there is one.
  private int batchSize;
  private byte[] batchRoot = NONE;
  private int historySize;
  private byte[] historyRoot = NONE;

  private @Nullable Claim last;
  private byte[] lastSplices = NONE;

  public Claim check(Message message, byte[] signature) throws RejectedException {
    fields.read(signature);
    Claim known = last;
    if (known == null || !fields.holds(signature, known.entry.head, known.entry.seal)) {
      Head head = readHead(signature);
      checkLeaf(message, signature);
      return checkSplices(new Entry(head, fields.seal(signature), hasher), signature);
    }
    checkLeaf(message, signature);
    int at = fields.splicesAt();
    return Arrays.equals(signature, at, signature.length, lastSplices, 0, lastSplices.length)
        ? known
        : checkSplices(known.entry, signature);
  }

  private Head readHead(byte[] signature) throws RejectedException {
    last = null;
    Head head = Head.parse(fields.head(signature));
    batchSize = head.batchSize();
    batchRoot = head.batchRoot();
    Head.History history = head.history().orElse(null);
    historySize = history == null ? 0 : history.size();
    historyRoot = history == null ? NONE : history.root();
    return head;
  }

  private void checkLeaf(Message message, byte[] signature) throws RejectedException {
    fields.checkBounds(batchSize, historySize);
    leaves.hash(signature, fields.salt.at, message, leaf, 0);
    SignatureReader.Span path = fields.path;
    if (!batchPaths.verify(
        leaf, fields.leafIndex(), batchSize, signature, path.at, path.length, batchRoot)) {
      throw mismatch("the signature is not for this message and context");
    }
  }

  private Claim checkSplices(Entry entry, byte[] signature) throws RejectedException {
    EntryId[] spliced = new EntryId[fields.spliceCount()];
    for (int i = 0; i < spliced.length; i++) {
      SignatureReader.Splice splice = fields.splices[i];
      byte[] id = splice.entryId.copy(signature);
      SignatureReader.Span path = splice.path;
      if (!historyPaths.verify(
          id, splice.index, historySize, signature, path.at, path.length, historyRoot)) {
        throw mismatch("a splice is not in the head's history");
      }
      spliced[i] = EntryId.of(id);
    }
    Claim claim = new Claim(entry, List.of(spliced));
    lastSplices = Arrays.copyOfRange(signature, fields.splicesAt(), signature.length);
    last = claim;
    return claim;
  }

  private static RejectedException mismatch(String detail) {
    return new RejectedException(RejectedException.Reason.MISMATCH, detail);
  }
}
