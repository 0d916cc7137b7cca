package org.splicesig.internal;

import static org.splicesig.internal.Format.SALT_BYTES;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import org.splicesig.Message;
import org.splicesig.tree.TreeHasher;

/** Hashes batch leaves, {@code 0x00 ‖ salt ‖ H(message) ‖ context}. Not thread-safe. */
public final class LeafHasher {
  private static final int DIGEST_AT = 1 + SALT_BYTES;
  private static final int CONTEXT_AT = DIGEST_AT + HASH_BYTES;

  private final TreeHasher hasher;
  private final byte[] data = new byte[CONTEXT_AT + Message.MAX_CONTEXT_BYTES];

  public LeafHasher(TreeHasher hasher) {
    this.hasher = hasher;
  }

  public void hash(byte[] salt, int saltAt, Message message, byte[] out, int outAt) {
    byte[] context = message.context();
    System.arraycopy(salt, saltAt, data, 1, SALT_BYTES);
    System.arraycopy(message.digest(), 0, data, DIGEST_AT, HASH_BYTES);
    System.arraycopy(context, 0, data, CONTEXT_AT, context.length);
    hasher.hash(data, 0, CONTEXT_AT + context.length, out, outAt);
  }
}
