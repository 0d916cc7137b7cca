package org.splicesig.cli.io;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.io.Reader;

/** Reads text that should be ASCII, but that an editor or PowerShell may have saved as UTF-16. */
final class AsciiText extends InputStream {
  private final Reader wide;
  private final char[] chars = new char[1 << 13];

  private AsciiText(Reader wide) {
    this.wide = wide;
  }

  /** Returns the text with one byte a character, and no byte-order mark. */
  static InputStream of(InputStream in) throws IOException {
    PushbackInputStream text = new PushbackInputStream(in, 4);
    byte[] first = text.readNBytes(4);
    int pair = first.length < 2 ? 0 : (first[0] & 0xFF) << 8 | (first[1] & 0xFF);
    int mark =
        pair == 0xFFFE || pair == 0xFEFF ? 2 : ByteOrderMark.lengthAt(first, 0, first.length);
    text.unread(first, mark, first.length - mark);
    if (pair == 0xFFFE || (zeroAt(first, 1) && zeroAt(first, 3))) {
      return new AsciiText(new InputStreamReader(text, UTF_16LE));
    }
    if (pair == 0xFEFF || (zeroAt(first, 0) && zeroAt(first, 2))) {
      return new AsciiText(new InputStreamReader(text, UTF_16BE));
    }
    return text;
  }

  private static boolean zeroAt(byte[] bytes, int index) {
    return index < bytes.length && bytes[index] == 0;
  }

  @Override
  public int read() throws IOException {
    int c = wide.read();
    return c < 0 ? -1 : narrow(c);
  }

  @Override
  public int read(byte[] buffer, int offset, int length) throws IOException {
    int count = wide.read(chars, 0, Math.min(length, chars.length));
    for (int i = 0; i < count; i++) {
      buffer[offset + i] = narrow(chars[i]);
    }
    return count;
  }

  /** Maps a byte-order mark (left by joining files) to a space, and other non-ASCII to '?'. */
  private static byte narrow(int c) {
    return (byte) (c < 0x80 ? c : c == 0xFEFF ? ' ' : '?');
  }
}
