package org.splicesig.internal.keyfile;

import java.util.Base64;
import java.util.regex.Pattern;
import org.splicesig.internal.io.TextInput;

/** Undoes what editors, shells and web pages do to a text file. */
final class KeyText {
  private static final Pattern INVISIBLE = Pattern.compile("[\\ufeff\\u200b]");
  private static final Pattern SPACE = Pattern.compile("\\h");
  private static final Pattern WHITESPACE = Pattern.compile("\\s");

  private KeyText() {}

  /** Decodes UTF-8 or UTF-16, drops byte-order marks, and makes every kind of space plain. */
  static String decode(byte[] content) {
    return decodeUnstripped(content).strip();
  }

  /** As {@link #decode}, keeping blank lines at the start so that lines keep their numbers. */
  static String decodeUnstripped(byte[] content) {
    String visible = INVISIBLE.matcher(TextInput.decode(content)).replaceAll("");
    return SPACE.matcher(visible).replaceAll(" ");
  }

  /** Decodes base64 of either alphabet, padded or not. Only whitespace is skipped. */
  static byte[] base64(String text) {
    String compact = WHITESPACE.matcher(text).replaceAll("");
    return Base64.getDecoder().decode(compact.replace('-', '+').replace('_', '/'));
  }
}
