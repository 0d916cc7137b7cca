package org.splicesig.internal;

import static org.splicesig.internal.Format.SALT_BYTES;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import org.splicesig.Message;
import org.splicesig.tree.TreeHasher;

/** Hashes batch leaves, {@code 0x00 ‖ salt ‖ H(message) ‖ context}. Not thread-safe. */
public final class LeafHasher {
  private static final int CONTEXT_AT = SALT_BYTES + HASH_BYTES;

  private final TreeHasher hasher;
  private final byte[] data = new byte[1 + CONTEXT_AT + Message.MAX_CONTEXT_BYTES];

  public LeafHasher(TreeHasher hasher) {
    this.hasher = hasher;
  }

  /** Writes what follows a leaf's prefix, and returns the offset just past it. */
  public static int write(byte[] salt, int saltAt, Message message, byte[] out, int at) {
    byte[] context = message.context();
    System.arraycopy(salt, saltAt, out, at, SALT_BYTES);
    message.copyDigest(out, at + SALT_BYTES);
    if (context.length > 0) {
      System.arraycopy(context, 0, out, at + CONTEXT_AT, context.length);
    }
    return at + CONTEXT_AT + context.length;
  }

  public void hash(byte[] salt, int saltAt, Message message, byte[] out, int outAt) {
    hasher.hash(data, 0, write(salt, saltAt, message, data, 1), out, outAt);
  }
}
