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
import org.splicesig.tree.TreeHasher;

/**
 * Adjacent messages of one list, which stay together in one batch. Its result is a bundle of one
 * part with one span. Either the submitting thread or the queue hashes its leaves.
 */
final class PartRequest extends SignRequest {
  /** The memory of this object, its seed, and the callback that joins it to the other parts. */
  private static final int BYTES = 320;

  private static final byte[] NONE = {};

  /** Fresh, and used for this span alone. */
  private final byte[] seed;

  /** Its list until the leaves are hashed, and the place there of its first message. */
  private @Nullable MessageList list;

  private final int first;

  /** Empty unless the submitting thread has hashed them. */
  private byte[] leaves = NONE;

  private PartRequest(
      SignEngine engine, MessageList list, int first, int count, @Nullable String stream) {
    super(engine, count, BYTES, stream);
    this.list = list;
    this.first = first;
    seed = Salts.ofThread().draw(1);
  }

  /** Hashes the leaves on this thread, before the request is queued, and lets go of the list. */
  void hashNow() {
    byte[] hashed = new byte[messages * HASH_BYTES];
    moveLeaves(ThreadHasher.get(), hashed, 0);
    leaves = hashed;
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

  /** Writes the leaves. It can do so only once. */
  void moveLeaves(TreeHasher hasher, byte[] out, int at) {
    if (list != null) {
      byte[] salts = new byte[messages * SALT_BYTES];
      Salts.ofThread().expand(seed, 0, messages, salts, 0);
      LeafHasher.hashAll(salts, list, first, hasher, out, at);
    } else {
      System.arraycopy(leaves, 0, out, at, leaves.length);
    }
    dropMessages();
  }

  @Override
  void dropMessages() {
    list = null;
    leaves = NONE;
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
