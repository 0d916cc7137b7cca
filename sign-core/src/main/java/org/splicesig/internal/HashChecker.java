package org.splicesig.internal;

import static org.splicesig.internal.Format.mismatch;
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
 * and each splice up to the head. Not thread-safe.
 *
 * <p>It remembers the last signature that passed, and skips the work for a head, seal or splices
 * that the next signature repeats byte for byte. This never changes a verdict.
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
  private static final int CACHE_LINE = 64;
  private static final int FETCHED_BYTES = 2048;

  private final SignatureReader fields = new SignatureReader();
  private final TreeHasher hasher;
  private final LeafHasher leaves;
  private final InclusionVerifier batchPaths;
  private final InclusionVerifier historyPaths;
  private final byte[] leaf = new byte[HASH_BYTES];

  // Fields of the head read most recently. If last is not null, that head is its head.
  private int batchSize;
  private byte[] batchRoot = NONE;
  private int historySize;
  private byte[] historyRoot = NONE;

  private @Nullable Claim last;
  private byte[] lastSplices = NONE;
  private int lastSplicesBytes;

  /** Only written, so that the compiler keeps the reads in {@link #fetch}. */
  @SuppressWarnings("UnusedVariable")
  private int fetched;

  public HashChecker() {
    this(new TreeHasher());
  }

  public HashChecker(TreeHasher hasher) {
    this.hasher = hasher;
    leaves = new LeafHasher(hasher);
    batchPaths = new InclusionVerifier(hasher);
    historyPaths = new InclusionVerifier(hasher);
  }

  public Claim check(Message message, byte[] signature) throws RejectedException {
    fetch(signature);
    fields.read(signature);
    Claim known = last;
    if (known == null || !fields.holds(signature, known.entry.head, known.entry.seal)) {
      byte[] bytes = fields.head(signature);
      Head head = readHead(bytes);
      checkLeaf(message, signature);
      return checkSplices(new Entry(head, bytes, fields.seal(signature), hasher), signature);
    }
    checkLeaf(message, signature);
    int at = fields.splicesAt();
    return Arrays.equals(signature, at, signature.length, lastSplices, 0, lastSplicesBytes)
        ? known
        : checkSplices(known.entry, signature);
  }

  /** Prefetches a signature, so that its CPU cache misses overlap instead of delaying each hash. */
  private void fetch(byte[] signature) {
    int sum = 0;
    for (int at = Math.min(signature.length, FETCHED_BYTES) - 1; at >= 0; at -= CACHE_LINE) {
      sum += signature[at];
    }
    fetched = sum;
  }

  private Head readHead(byte[] bytes) throws RejectedException {
    last = null;
    Head head = Head.parse(bytes);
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
      SignatureReader.SpliceFields splice = fields.splices[i];
      System.arraycopy(signature, splice.entryId.at, leaf, 0, HASH_BYTES);
      SignatureReader.Span path = splice.path;
      if (!historyPaths.verify(
          leaf, splice.index, historySize, signature, path.at, path.length, historyRoot)) {
        throw mismatch("a splice is not in the head's history");
      }
      spliced[i] = EntryId.of(leaf);
    }
    Claim claim = new Claim(entry, List.of(spliced));
    lastSplicesBytes = signature.length - fields.splicesAt();
    if (lastSplices.length < lastSplicesBytes) {
      lastSplices = new byte[lastSplicesBytes];
    }
    System.arraycopy(signature, fields.splicesAt(), lastSplices, 0, lastSplicesBytes);
    last = claim;
    return claim;
  }
}
