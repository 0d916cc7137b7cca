package org.splicesig.internal.sign;

import java.nio.ByteBuffer;

/**
 * Issues the heads of one sealer's batches. The stepping thread owns it; any may ask {@link
 * #canIssue}.
 */
abstract sealed class Heads permits PlainHeads, Epoch {
  final Sealing sealing;

  Heads(Sealing sealing) {
    this.sealing = sealing;
  }

  abstract boolean canIssue();

  /** Returns the issuer of the next head, given that {@link #canIssue}. */
  abstract Heads current();

  /** Returns a batch's head, and gives the batch its splices. */
  abstract byte[] issue(Batch batch);

  /** Records that a batch now has its seal, or never will. */
  abstract void settled();

  long historyBytes() {
    return 0;
  }

  long streamBytes() {
    return 0;
  }

  /** Any thread may call this. */
  void forgetStreams() {}

  /** Starts a head with the fields that both kinds have. */
  final ByteBuffer startHead(int kind, int bytes, Batch batch) {
    return ByteBuffer.allocate(bytes)
        .put((byte) kind)
        .put(sealing.key.id().bytes())
        .putLong(batch.timeMillis)
        .putInt(batch.requests.length)
        .put(batch.root());
  }
}
