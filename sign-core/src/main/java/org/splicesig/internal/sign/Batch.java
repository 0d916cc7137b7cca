package org.splicesig.internal.sign;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Format;
import org.splicesig.internal.LeafHasher;
import org.splicesig.internal.Salts;
import org.splicesig.internal.SignatureWriter;
import org.splicesig.tree.MerkleTree;
import org.splicesig.tree.TreeHasher;

/**
 * The messages that share one seal. The stepping thread fills it in, and stops changing it before
 * it is delivered.
 */
final class Batch {
  static final byte[] NO_SPLICES = {};

  final SignRequest[] requests;
  final Heads heads;
  final long timeMillis;

  /** Each message's encoded splices; messages of one stream share an array. */
  final byte[][] splices;

  final List<StreamTable.Debt> debts = new ArrayList<>();
  private byte[] salts = {};
  private @Nullable MerkleTree tree;
  byte[] head = {};

  /** Set with the seal, which stays null if sealing failed. */
  boolean settled;

  byte @Nullable [] seal;

  Batch(SignRequest[] requests, Heads heads, long timeMillis) {
    this.requests = requests;
    this.heads = heads;
    this.timeMillis = timeMillis;
    splices = new byte[requests.length][];
    Arrays.fill(splices, NO_SPLICES);
  }

  /** Builds the tree and issues the head. */
  void build(Salts source, TreeHasher hasher) {
    byte[] drawn = source.draw(requests.length);
    salts = drawn;
    tree =
        MerkleTree.ofData(
            requests.length,
            (i, out, at) ->
                LeafHasher.write(drawn, i * Format.SALT_BYTES, requests[i].message, out, at),
            hasher);
    head = heads.issue(this);
  }

  byte[] root() {
    return Objects.requireNonNull(tree).root();
  }

  void settle(byte @Nullable [] goodSeal) {
    seal = goodSeal;
    settled = true;
    heads.settle(this);
  }

  /** Completes each future with its signature. */
  void emit() {
    SignatureWriter writer =
        new SignatureWriter(
            head, Objects.requireNonNull(seal), Objects.requireNonNull(tree), salts);
    for (int i = 0; i < requests.length; i++) {
      if (!requests[i].isDone()) {
        requests[i].complete(writer.write(i, splices[i]));
      }
    }
  }
}
