package org.splicesig.cosign.stamp;

import java.nio.ByteBuffer;
import org.splicesig.Message;

/** What the group signs of a timestamp tree: its root, and its size, which fixes each path. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record TimestampRoot(int size, byte[] hash) {
  /** The signing context, which the service reserves so that no client can sign under it. */
  public static final String CONTEXT = "splicesig/v1/timestamp";

  public Message message() {
    return Message.of(ByteBuffer.allocate(4 + hash.length).putInt(size).put(hash).array())
        .withContext(CONTEXT);
  }
}
