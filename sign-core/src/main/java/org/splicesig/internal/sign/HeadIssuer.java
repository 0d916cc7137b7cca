package org.splicesig.internal.sign;

import java.nio.ByteBuffer;

/**
 * Issues the heads of one sealer's batches. Only the stepping thread may use it, except that any
 * thread may call {@link #canIssue} and {@link #forgetStreams}.
 */
abstract sealed class HeadIssuer permits PlainHeadIssuer, Epoch {
  final ActiveSealer activeSealer;

  HeadIssuer(ActiveSealer activeSealer) {
    this.activeSealer = activeSealer;
  }

  abstract boolean canIssue();

  /** Returns this issuer, or a new one if its epoch is full. Requires {@link #canIssue}. */
  abstract HeadIssuer current();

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

  void forgetStreams() {}

  /** Starts a head with the fields that both kinds have. */
  final ByteBuffer startHead(int kind, int bytes, Batch batch) {
    return ByteBuffer.allocate(bytes)
        .put((byte) kind)
        .put(activeSealer.key.id().bytes())
        .putLong(batch.timeMillis)
        .putInt(Math.toIntExact(batch.size))
        .put(batch.root());
  }
}
