package org.splicesig.cosign.stamp;

import java.nio.ByteBuffer;
import org.splicesig.Message;

/** A tree of salted digests, as the group signs it. The size fixes the shape of every path. */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Root(int size, byte[] hash) {
  /** No client of the service may sign under this. */
  public static final String CONTEXT = "splicesig/v1/timestamp";

  public Message message() {
    return Message.of(ByteBuffer.allocate(4 + hash.length).putInt(size).put(hash).array())
        .withContext(CONTEXT);
  }
}
