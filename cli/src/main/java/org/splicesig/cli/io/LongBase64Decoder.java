package org.splicesig.cli.io;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.splicesig.Bundle;

/**
 * Decodes one line that comes in pieces, as {@link SignatureText#decode} would. It ignores spaces
 * at the end, and gives up on a line that is too long for a bundle.
 */
final class LongBase64Decoder {
  private static final int GROUP = 4;

  private final List<byte[]> decoded = new ArrayList<>();
  private int size;
  private boolean failed;
  private boolean failedAtCarriageReturn;

  /** The last group and any spaces after it. Only the line's last group may be short or padded. */
  private byte[] held = {};

  void accept(byte[] piece, int offset, int length) {
    if (failed) {
      return;
    }
    byte[] text =
        ByteBuffer.allocate(held.length + length).put(held).put(piece, offset, length).array();
    int end = Math.max(0, trimmedLength(text) - 1) / GROUP * GROUP;
    held = Arrays.copyOfRange(text, end, text.length);
    failed =
        append(text, end) != end / GROUP * 3
            || size > Bundle.MAX_BYTES
            || held.length > MessageLineReader.BUFFER_BYTES;
    failedAtCarriageReturn = failed && SignatureText.hasCarriageReturn(text, 0, end);
  }

  boolean failedAtCarriageReturn() {
    return failedAtCarriageReturn;
  }

  /** Returns the bytes, which are empty if the line is unreadable. */
  byte[] finish() {
    if (failed || append(held, trimmedLength(held)) == 0) {
      return SignatureText.UNREADABLE;
    }
    ByteBuffer all = ByteBuffer.allocate(size);
    decoded.forEach(all::put);
    return all.array();
  }

  private int append(byte[] text, int length) {
    byte[] bytes = SignatureText.decode(text, 0, length);
    decoded.add(bytes);
    size += bytes.length;
    return bytes.length;
  }

  private static int trimmedLength(byte[] text) {
    int length = text.length;
    while (length > 0 && SignatureText.isSpace(text[length - 1])) {
      length--;
    }
    return length;
  }
}
