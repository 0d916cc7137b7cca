package org.splicesig.internal.sign;

import static org.splicesig.internal.Format.SALT_BYTES;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.internal.Format;
import org.splicesig.internal.Futures;
import org.splicesig.internal.LeafHasher;
import org.splicesig.internal.Salts;
import org.splicesig.internal.SignatureReader;
import org.splicesig.internal.ThreadHasher;
import org.splicesig.internal.bundle.BundleWriter;
import org.splicesig.tree.MerkleTree;

/**
 * Adjacent messages of one list, which stay together in one batch. Its result is a bundle of one
 * part with one span. The submitting thread hashes the leaves, so the messages are not kept.
 */
final class PartRequest extends SignRequest {
  /** The memory of this object, its seed, and the callback that joins it to the other parts. */
  private static final int BYTES = 320;

  /** Fresh, and used for this span alone. */
  private final byte[] seed;

  private byte[] leaves;

  private PartRequest(
      SignEngine engine, MessageList list, int first, int count, @Nullable String stream) {
    super(engine, count, BYTES, stream);
    Salts source = Salts.ofThread();
    seed = source.draw(1);
    byte[] salts = new byte[count * SALT_BYTES];
    source.expand(seed, 0, count, salts, 0);
    leaves = new byte[count * HASH_BYTES];
    LeafHasher.hashAll(salts, list, first, ThreadHasher.get(), leaves);
  }

  /** Cuts a list into the fewest parts that each fit in one of this sealer's batches. */
  static List<PartRequest> split(
      SignEngine engine, MessageList list, @Nullable String stream, ActiveSealer sealer) {
    int size = BundleWriter.checkSize(list.size());
    int count = (size - 1) / sealer.maxBatch + 1;
    int head = sealer.spliced ? Format.SPLICED_HEAD_BYTES : Format.PLAIN_HEAD_BYTES;
    BundleWriter.checkParts(count, head + sealer.key.maxSealBytes());
    List<PartRequest> parts = new ArrayList<>(count);
    for (int first = 0; first < size; first += sealer.maxBatch) {
      parts.add(
          new PartRequest(engine, list, first, Math.min(sealer.maxBatch, size - first), stream));
    }
    return parts;
  }

  /** Returns the future of the whole list's bundle. */
  static CompletableFuture<byte[]> join(List<PartRequest> parts) {
    if (parts.size() == 1) {
      return parts.get(0);
    }
    return Futures.all(
        parts,
        bundles -> {
          BundleWriter joined = new BundleWriter();
          for (int i = 0; i < parts.size(); i++) {
            joined.add(bundles.get(i), parts.get(i).messages);
          }
          return joined.finish();
        });
  }

  /** Hands over the leaves, so that a future which the caller keeps does not hold them. */
  void moveLeaves(byte[] out, int at) {
    System.arraycopy(leaves, 0, out, at, leaves.length);
    leaves = new byte[0];
  }

  /** Returns what follows the seal in its part. The splices are encoded as in a signature. */
  byte[] ending(MerkleTree tree, int firstLeaf, byte[] splices) {
    SignatureReader fields = new SignatureReader();
    try {
      fields.read(splices);
    } catch (RejectedException e) {
      throw new AssertionError("the queue encoded its splices wrongly", e);
    }
    return BundleWriter.seededEnding(tree, firstLeaf, messages, seed, fields.splices(splices));
  }
}
