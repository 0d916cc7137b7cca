package org.splicesig.internal.digest;

/** The three bytes that some editors put before UTF-8 text. */
public final class ByteOrderMark {
  private static final int BYTES = 3;

  private ByteOrderMark() {}

  /** Returns the length of the mark that begins a range, or 0 if it has none. */
  public static int lengthAt(byte[] bytes, int offset, int length) {
    boolean marked =
        length >= BYTES
            && bytes[offset] == (byte) 0xEF
            && bytes[offset + 1] == (byte) 0xBB
            && bytes[offset + 2] == (byte) 0xBF;
    return marked ? BYTES : 0;
  }
}
