package org.splicesig.internal.sign;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Format;
import org.splicesig.internal.LeafHasher;
import org.splicesig.internal.Salts;
import org.splicesig.internal.SignatureWriter;
import org.splicesig.tree.MerkleTree;
import org.splicesig.tree.TreeHasher;

/**
 * The messages that share one seal. The stepping thread builds a batch, and stops changing it
 * before it is delivered.
 *
 * <p>While a remote seal is awaited, callers can withdraw requests under the queue's lock. Once
 * roughly three quarters are gone, the batch {@linkplain #shrink shrinks}, so that a stalled sealer
 * does not keep the memory of cancelled requests in use.
 */
final class Batch {
  static final byte[] NO_SPLICES = {};

  /** A batch's head and seal. It can outlive the batch, waiting for earlier seals to return. */
  static final class PendingEntry {
    byte[] head = {};

    /** True once sealing has ended. If it failed, {@link #seal} stays null. */
    boolean settled;

    byte @Nullable [] seal;
  }

  final HeadIssuer issuer;
  final long timeMillis;
  final PendingEntry entry = new PendingEntry();
  final ArrayList<StreamTable.TakenTargets> takenTargets = new ArrayList<>();

  /** A withdrawn request leaves null. */
  @Nullable SignRequest[] requests;

  int live;

  /** Bytes charged to the queue's capacity on top of the live requests' own sizes. */
  long extraBytes;

  /**
   * The last bytes of each message's signature. While the batch has its tree, these are the encoded
   * splices, in one array for each stream. After {@link #shrink}, they are everything that follows
   * the seal.
   */
  byte[][] endings;

  private byte[] salts = {};
  private @Nullable MerkleTree tree;

  Batch(SignRequest[] requests, HeadIssuer issuer, long timeMillis) {
    this.requests = requests;
    this.issuer = issuer;
    this.timeMillis = timeMillis;
    live = requests.length;
    endings = new byte[requests.length][];
    Arrays.fill(endings, NO_SPLICES);
  }

  /** Returns a request. Call this only before withdrawals are allowed. */
  SignRequest request(int index) {
    return Objects.requireNonNull(requests[index]);
  }

  /** Builds the tree and issues the head. */
  void build(Salts source, TreeHasher hasher) {
    byte[] drawn = source.draw(requests.length);
    salts = drawn;
    tree =
        MerkleTree.ofData(
            requests.length,
            (i, out, at) ->
                LeafHasher.write(drawn, i * Format.SALT_BYTES, request(i).message, out, at),
            hasher);
    entry.head = issuer.issue(this);
  }

  byte[] root() {
    return Objects.requireNonNull(tree).root();
  }

  /** Lock held. */
  void remove(SignRequest request) {
    requests[request.slot] = null;
    live--;
    extraBytes += SignRequest.BATCH_BYTES;
  }

  /** Lock held. */
  boolean isMostlyWithdrawn() {
    return live < requests.length / 4 || (live == 0 && requests.length > 0);
  }

  /** Lock held. Encodes the paths of the live requests, then drops the tree and the salts. */
  void shrink() {
    SignatureWriter writer = tree == null ? null : SignatureWriter.ofEndings(tree, salts);
    @Nullable SignRequest[] kept = new SignRequest[live];
    byte[][] keptEndings = new byte[live][];
    int count = 0;
    extraBytes = 0;
    for (int i = 0; i < requests.length; i++) {
      SignRequest request = requests[i];
      if (request != null) {
        keptEndings[count] = writer == null ? endings[i] : writer.write(i, endings[i]);
        extraBytes += keptEndings[count].length;
        request.placeIn(kept, count++);
      }
    }
    requests = kept;
    endings = keptEndings;
    tree = null;
    salts = new byte[0];
    // Few receivers will see this batch, so later batches must splice to its targets instead.
    handBackTargets();
  }

  private void handBackTargets() {
    takenTargets.forEach(StreamTable.TakenTargets::handBack);
    takenTargets.clear();
    takenTargets.trimToSize();
  }

  void settle(byte @Nullable [] goodSeal) {
    entry.seal = goodSeal;
    entry.settled = true;
    if (goodSeal == null) {
      handBackTargets();
    }
    issuer.settled();
  }

  /** Completes each future with its signature. */
  void emit() {
    byte[] seal = Objects.requireNonNull(entry.seal);
    SignatureWriter writer =
        tree == null ? null : new SignatureWriter(entry.head, seal, tree, salts);
    for (int i = 0; i < requests.length; i++) {
      SignRequest request = requests[i];
      if (request != null && !request.isDone()) {
        request.succeed(
            writer != null
                ? writer.write(i, endings[i])
                : SignatureWriter.join(entry.head, seal, endings[i]));
      }
    }
  }
}
