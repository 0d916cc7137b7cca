package org.splicesig.cli.io;

import java.util.Arrays;

/**
 * Decodes base64 as {@link SignatureText#decode} does, but only where a line differs from the
 * previous one. Signatures from one batch share their head, seal and most of their path, and
 * decoding those again would cost more than verifying. Callers must not modify the results.
 */
final class IncrementalBase64Decoder {
  private static final int GROUP = 4;
  private static final int STEP = 16 * GROUP;

  private byte[] lastText = {};
  private byte[] last = {};

  byte[] decode(byte[] text, int from, int to) {
    int length = to - from;
    if (length == lastText.length && length % GROUP == 0 && last.length > 0) {
      last = decodeChange(text, from, length);
      System.arraycopy(text, from, lastText, 0, length);
    } else {
      last = SignatureText.decode(text, from, to);
      lastText = Arrays.copyOfRange(text, from, to);
    }
    return last;
  }

  private byte[] decodeChange(byte[] text, int from, int length) {
    int mismatch = Arrays.mismatch(text, from, from + length, lastText, 0, length);
    if (mismatch < 0) {
      return last;
    }
    int start = mismatch - mismatch % GROUP;
    int end = length;
    while (end - STEP > start
        && Arrays.equals(text, from + end - STEP, from + end, lastText, end - STEP, end)) {
      end -= STEP;
    }
    // Only the last base64 group has padding, so each earlier one decodes to exactly three bytes.
    if (end < length) {
      byte[] changed = SignatureText.decode(text, from + start, from + end);
      if (changed.length == (end - start) / GROUP * 3) {
        byte[] signature = last.clone();
        System.arraycopy(changed, 0, signature, start / GROUP * 3, changed.length);
        return signature;
      }
    }
    return SignatureText.decode(text, from, from + length);
  }
}
