package org.splicesig.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.splicesig.Bundle;
import org.splicesig.RejectedException;
import org.splicesig.SignatureInfo;
import org.splicesig.internal.io.TextInput;

/**
 * Decodes signatures from base64. Undecodable text becomes an empty array, which every verifier
 * rejects as malformed, so callers need no special case.
 */
public final class SignatureText {
  /** No file of one signature is longer, even as wrapped base64 in UTF-16. */
  public static final int MAX_FILE_BYTES = 1 << 18;

  static final byte[] UNREADABLE = {};

  /** Stands for text that begins as a bundle does, but cannot be decoded. */
  static final byte[] UNREADABLE_BUNDLE = "SSBN".getBytes(UTF_8);

  /** How every bundle begins in base64. */
  private static final byte[] BUNDLE_PREFIX = "U1NCT".getBytes(UTF_8);

  private SignatureText() {}

  /** Decodes a file of one signature: base64 on any number of lines, or the bytes themselves. */
  public static byte[] decodeFile(byte[] content) throws CommandException {
    if (content.length > MAX_FILE_BYTES) {
      return UNREADABLE;
    }
    byte[] text = TextInput.decode(content).getBytes(UTF_8);
    int length = 0;
    boolean hasZeros = false;
    for (byte b : text) {
      hasZeros |= b == 0;
      if (b != 0 && !isSpace(b)) {
        text[length++] = b;
      }
    }
    byte[] decoded = decode(text, 0, length);
    if (hasZeros && decoded.length > 0) {
      throw new CommandException(
          "the signature's base64 has " + TextInput.HAS_ZEROS, TextInput.SAVE_AS_UTF_8);
    }
    return decoded.length > 0 ? decoded : content;
  }

  /** Reads as much of a file as {@link #decodeFile} needs. */
  public static byte[] readStart(InputStream in) throws IOException {
    return in.readNBytes(MAX_FILE_BYTES + 1);
  }

  /** Returns whether a file begins with a bundle, whole or not, in base64 or as its bytes. */
  public static boolean beginsWithBundle(byte[] content) {
    byte[] text = TextInput.decode(content).stripLeading().getBytes(UTF_8);
    return Bundle.isBundle(content) || hasBundlePrefix(text, 0, text.length);
  }

  static boolean hasBundlePrefix(byte[] text, int from, int to) {
    int length = BUNDLE_PREFIX.length;
    return Arrays.equals(text, from, Math.min(to, from + length), BUNDLE_PREFIX, 0, length);
  }

  /** Parses a bundle that {@link SignatureLines} has read. */
  public static Bundle parseBundle(byte[] bytes) throws RejectedException {
    if (Arrays.equals(bytes, UNREADABLE_BUNDLE)) {
      throw new RejectedException(
          RejectedException.Reason.MALFORMED, "its base64 is damaged, cut short or too long");
    }
    return Bundle.parse(bytes);
  }

  /** Returns what the bytes claim, or null if they are not a signature. */
  public static @Nullable SignatureInfo parseOrNull(byte[] signature) {
    try {
      return SignatureInfo.parse(signature);
    } catch (RejectedException e) {
      return null;
    }
  }

  static byte[] decode(byte[] text, int from, int to) {
    ByteBuffer decoded;
    try {
      decoded = Base64.getDecoder().decode(ByteBuffer.wrap(text, from, to - from));
    } catch (IllegalArgumentException notBase64) {
      return UNREADABLE;
    }
    byte[] signature = new byte[decoded.remaining()];
    decoded.get(signature);
    return hasSpareBits(text, from, signature) ? UNREADABLE : signature;
  }

  /** Detects unused bits in the last digit. The JDK ignores them, hiding a changed digit. */
  private static boolean hasSpareBits(byte[] text, int from, byte[] decoded) {
    int rest = decoded.length % 3;
    if (rest == 0) {
      return false;
    }
    byte[] lastGroup = Arrays.copyOfRange(decoded, decoded.length - rest, decoded.length);
    return Base64.getEncoder().encode(lastGroup)[rest]
        != text[from + decoded.length / 3 * 4 + rest];
  }

  static boolean hasCarriageReturn(byte[] text, int from, int to) {
    return IntStream.range(from, to).anyMatch(i -> text[i] == '\r');
  }

  static boolean isSpace(byte b) {
    return b == ' ' || b == '\t' || b == '\r' || b == '\n';
  }
}
