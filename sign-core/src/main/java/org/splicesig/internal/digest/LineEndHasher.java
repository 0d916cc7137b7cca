package org.splicesig.internal.digest;

import java.security.MessageDigest;
import org.splicesig.Message;

/** Hashes a stream with all its line ends converted to LF, or all to CRLF. */
final class LineEndHasher {
  private final MessageDigest digest = Sha256.create();
  private final boolean crlf;
  private boolean heldReturn;
  private byte[] converted = {};

  LineEndHasher(boolean crlf) {
    this.crlf = crlf;
  }

  void update(byte[] bytes, int offset, int length) {
    if (converted.length <= 2 * length) {
      converted = new byte[2 * length + 1];
    }
    int size = 0;
    for (int i = offset; i < offset + length; i++) {
      byte b = bytes[i];
      if (b == '\n' ? crlf : heldReturn) {
        converted[size++] = '\r';
      }
      heldReturn = b == '\r';
      if (!heldReturn) {
        converted[size++] = b;
      }
    }
    digest.update(converted, 0, size);
  }

  Message finish() {
    if (heldReturn) {
      digest.update((byte) '\r');
    }
    return Message.ofDigest(digest.digest());
  }
}
