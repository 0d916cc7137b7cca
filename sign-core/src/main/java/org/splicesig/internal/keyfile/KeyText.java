package org.splicesig.internal.keyfile;

import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.Charset;
import java.util.Base64;
import java.util.regex.Pattern;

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
    String visible = INVISIBLE.matcher(new String(content, charset(content))).replaceAll("");
    return SPACE.matcher(visible).replaceAll(" ");
  }

  /** Decodes base64 of either alphabet, padded or not. Only whitespace is skipped. */
  static byte[] base64(String text) {
    String compact = WHITESPACE.matcher(text).replaceAll("");
    return Base64.getDecoder().decode(compact.replace('-', '+').replace('_', '/'));
  }

  /** Without a byte-order mark, UTF-16 shows in the zero byte of its first character. */
  private static Charset charset(byte[] content) {
    if (content.length < 2) {
      return UTF_8;
    }
    if (content[1] == 0 || (content[0] == (byte) 0xff && content[1] == (byte) 0xfe)) {
      return UTF_16LE;
    }
    if (content[0] == 0 || (content[0] == (byte) 0xfe && content[1] == (byte) 0xff)) {
      return UTF_16BE;
    }
    return UTF_8;
  }
}
