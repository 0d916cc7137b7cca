package org.splicesig.internal.digest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.security.MessageDigest;
import org.splicesig.Message;

/** Hashes a stream but holds back its last two bytes, so that its ending can still be changed. */
final class SuffixHasher {
  private static final int HELD = 2;

  private final MessageDigest digest = Sha256.create();
  private final byte[] tail = new byte[HELD];
  private int held;

  void update(byte[] bytes, int offset, int length) {
    int fromTail = Math.min(held, Math.max(0, held + length - HELD));
    digest.update(tail, 0, fromTail);
    held -= fromTail;
    System.arraycopy(tail, fromTail, tail, 0, held);
    int kept = Math.min(length, HELD);
    digest.update(bytes, offset, length - kept);
    System.arraycopy(bytes, offset + length - kept, tail, held, kept);
    held += kept;
  }

  boolean is(String suffix) {
    return new String(tail, 0, held, US_ASCII).endsWith(suffix);
  }

  /** Hashes the stream with its last bytes, which must be {@code suffix}, replaced. */
  Message replace(String suffix, String replacement) {
    MessageDigest changed = Sha256.copy(digest);
    changed.update(tail, 0, held - suffix.length());
    return Message.ofDigest(changed.digest(replacement.getBytes(US_ASCII)));
  }
}
