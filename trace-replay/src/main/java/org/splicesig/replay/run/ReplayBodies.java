package org.splicesig.replay.run;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import org.apache.commons.codec.digest.DigestUtils;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.replay.traffic.StatelessRandom;

/** Makes a distinct message for each id. */
final class ReplayBodies {
  private final MessageDigest sha256 = DigestUtils.getSha256Digest();
  private final ByteBuffer block = ByteBuffer.allocate(8192);
  private final boolean real;

  /** Unless {@code real}, no body is hashed, and virtual time charges for the hashing instead. */
  ReplayBodies(boolean real) {
    this.real = real;
  }

  MessageList list(long id, int size, int messages) {
    List<Message> list = new ArrayList<>(messages);
    for (int i = 0; i < messages; i++) {
      list.add(of(StatelessRandom.mix(id, i), size));
    }
    return MessageList.ofMessages(list);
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
