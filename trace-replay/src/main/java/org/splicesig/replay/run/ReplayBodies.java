package org.splicesig.replay.run;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import org.apache.commons.codec.digest.DigestUtils;
import org.splicesig.Message;

/** Makes a distinct message for each id. */
final class ReplayBodies {
  private final MessageDigest sha256 = DigestUtils.getSha256Digest();
  private final ByteBuffer block = ByteBuffer.allocate(8192);
  private final boolean real;

  /** Unless {@code real}, no body is hashed, and virtual time charges for the hashing instead. */
  ReplayBodies(boolean real) {
    this.real = real;
  }

  Message of(long id, int size) {
    if (!real) {
      return Message.ofDigest(ByteBuffer.allocate(32).putLong(id).array());
    }
    block.putLong(0, id);
    for (int left = Math.max(size, Long.BYTES); left > 0; left -= block.capacity()) {
      sha256.update(block.array(), 0, Math.min(left, block.capacity()));
    }
    return Message.ofDigest(sha256.digest());
  }
}
