package org.splicesig.internal.bundle;

import static org.splicesig.internal.Format.SALT_BYTES;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.io.ByteArrayOutputStream;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import org.splicesig.Head;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.MessageRange;
import org.splicesig.RejectedException;
import org.splicesig.SignException;
import org.splicesig.internal.EntryId;
import org.splicesig.internal.Format;
import org.splicesig.internal.Futures;
import org.splicesig.internal.HashChecker;
import org.splicesig.internal.SignatureReader;
import org.splicesig.internal.Splice;

/**
 * Makes a bundle from ordinary signatures, reading each once. An instance gathers one part: the
 * signatures that share a head and seal, for as long as their leaves ascend.
 */
public final class BundlePacker {
  private final EntryId entry;
  private final byte[] head;
  private final byte[] seal;
  private final int batchSize;
  private final ByteArrayOutputStream spans = new ByteArrayOutputStream();
  private final ByteArrayOutputStream nodes = new ByteArrayOutputStream();
  private final NavigableMap<Integer, Splice> splices = new TreeMap<>();
  private int spanCount;
  private int messages;

  /** Of the span that is still growing, which ends at {@link #lastLeaf}. */
  private final ByteArrayOutputStream salts = new ByteArrayOutputStream();

  private int lastLeaf = -1;
  private byte[] lastPath = {};

  private BundlePacker(EntryId entry, byte[] head, byte[] seal) throws RejectedException {
    this.entry = entry;
    this.head = head;
    this.seal = seal;
    batchSize = Head.parse(head).batchSize();
  }

  public static byte[] pack(MessageList messages, List<byte[]> signatures)
      throws RejectedException {
    if (BundleWriter.checkSize(messages.size()) != signatures.size()) {
      throw new IllegalArgumentException(
          "each message needs one signature, but the lists have "
              + messages.size()
              + " and "
              + signatures.size());
    }
    BundleWriter bundle = new BundleWriter();
    HashChecker hashes = new HashChecker();
    SignatureReader fields = new SignatureReader();
    BundlePacker part = null;
    int index = 0;
    for (byte[] signature : signatures) {
      EntryId entry;
      try {
        entry = hashes.check(messages.get(index++), signature).entry().id();
      } catch (RejectedException e) {
        throw new RejectedException(e, new MessageRange(index - 1, index));
      }
      fields.read(signature);
      if (part == null || !part.entry.equals(entry) || fields.leafIndex() <= part.lastLeaf) {
        if (part != null) {
          part.finish(bundle);
        }
        part = new BundlePacker(entry, fields.head(signature), fields.seal(signature));
      }
      part.add(fields, signature);
    }
    if (part != null) {
      part.finish(bundle);
    }
    return bundle.finish();
  }

  /** Gives a list its bundle by way of a signer that knows only single messages. */
  public static CompletableFuture<byte[]> signEach(
      MessageList messages, Function<Message, CompletableFuture<byte[]>> signer) {
    BundleWriter.checkSize(messages.size());
    return Futures.all(
        messages.stream().map(signer).toList(),
        signatures -> {
          try {
            return pack(messages, signatures);
          } catch (RejectedException e) {
            throw new CompletionException(
                new SignException(
                    SignException.Reason.SEAL_FAILED,
                    "a signature was wrong: " + e.getMessage(),
                    e));
          }
        });
  }

  private void add(SignatureReader fields, byte[] signature) {
    int leaf = fields.leafIndex();
    byte[] path = fields.path(signature);
    if (leaf > lastLeaf + 1) {
      endSpan(leaf, path);
    }
    salts.writeBytes(fields.salt(signature));
    lastLeaf = leaf;
    lastPath = path;
    messages++;
    for (Splice splice : fields.splices(signature)) {
      splices.put(splice.index(), splice);
      if (splices.size() > Format.MAX_SPLICES) {
        splices.pollLastEntry();
      }
    }
  }

  /** Writes the growing span, if there is one, and the nodes from there to the next leaf. */
  private void endSpan(int nextLeaf, byte[] nextPath) {
    int count = salts.size() / SALT_BYTES;
    if (count > 0) {
      spans.writeBytes(
          BundleWriter.span(lastLeaf + 1 - count, count, BundleReader.LISTED, salts.toByteArray()));
      spanCount++;
      salts.reset();
    }
    // A right child is on the path of the leaf before it, and a left child on that of the next.
    Gap.forEachNode(
        lastLeaf + 1,
        nextLeaf,
        batchSize,
        (level, index) -> {
          boolean right = index % 2 == 1;
          int at = offsetInPath(right ? lastLeaf : nextLeaf, level);
          nodes.write(right ? lastPath : nextPath, at, HASH_BYTES);
        });
  }

  /** A path has no hash for a level where the leaf's ancestor has no sibling. */
  private int offsetInPath(int leaf, int level) {
    int at = 0;
    for (int below = 0; below < level; below++) {
      at += ((leaf >>> below) ^ 1) << below < batchSize ? HASH_BYTES : 0;
    }
    return at;
  }

  private void finish(BundleWriter bundle) {
    endSpan(batchSize, lastPath);
    byte[] ending =
        BundleWriter.ending(spanCount, spans.toByteArray(), nodes.toByteArray(), splices.values());
    bundle.add(BundleWriter.ofOnePart(head, seal, ending), messages);
  }
}
