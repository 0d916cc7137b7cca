package org.splicesig.internal;

import static org.splicesig.internal.Format.SALT_BYTES;
import static org.splicesig.tree.TreeHasher.HASH_BYTES;

import org.splicesig.Message;
import org.splicesig.MessageList;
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
    System.arraycopy(salt, saltAt, out, at, SALT_BYTES);
    return message.copyTo(out, at + SALT_BYTES);
  }

  /** Writes the leaves of the messages from {@code first} on, one for each salt, end to end. */
  public static void hashAll(
      byte[] salts, MessageList messages, int first, TreeHasher hasher, byte[] out, int outAt) {
    hasher.leaves(
        (i, data, at) -> {
          System.arraycopy(salts, i * SALT_BYTES, data, at, SALT_BYTES);
          return messages.copyTo(first + i, data, at + SALT_BYTES);
        },
        salts.length / SALT_BYTES,
        out,
        outAt);
  }

  public void hash(byte[] salt, int saltAt, Message message, byte[] out, int outAt) {
    hasher.hash(data, 0, write(salt, saltAt, message, data, 1), out, outAt);
  }
}
