package org.splicesig.internal.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import org.apache.commons.io.ByteOrderMark;
import org.apache.commons.io.input.BOMInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/**
 * The one place where a user's bytes become text. A byte-order mark says what the encoding is, and
 * nothing is guessed. Bytes that are not valid in the encoding become U+FFFD.
 *
 * @param bytes what follows the mark
 */
public record TextInput(InputStream bytes, Charset charset) {
  // The cause and the remedy, for text that has U+0000.
  public static final String HAS_ZEROS =
      "zero bytes, as binary data or UTF-16 with no byte-order mark does";
  public static final String SAVE_AS_UTF_8 = "If it is text, save it as UTF-8.";

  /** Reads the mark, if there is one. Text with no mark is in the {@code unmarked} encoding. */
  public static TextInput open(InputStream in, Charset unmarked) throws IOException {
    BOMInputStream marked =
        BOMInputStream.builder()
            .setInputStream(in)
            .setByteOrderMarks(
                ByteOrderMark.UTF_8,
                ByteOrderMark.UTF_16LE,
                ByteOrderMark.UTF_16BE,
                ByteOrderMark.UTF_32LE,
                ByteOrderMark.UTF_32BE)
            .get();
    return new TextInput(
        marked, marked.hasBOM() ? Charset.forName(marked.getBOMCharsetName()) : unmarked);
  }

  /** Decodes a whole file, which is UTF-8 unless it has a mark. */
  public static String decode(byte[] content) {
    try {
      TextInput text = open(new ByteArrayInputStream(content), UTF_8);
      return new String(text.bytes.readAllBytes(), text.charset);
    } catch (IOException e) {
      throw new UncheckedIOException(e); // An array is always readable.
    }
  }

  public Reader reader() {
    return new InputStreamReader(bytes, charset);
  }

  /** Returns the text as UTF-8, for a reader that works on bytes. */
  public InputStream utf8() throws IOException {
    return charset.equals(UTF_8)
        ? bytes
        : ReaderInputStream.builder().setReader(reader()).setCharset(UTF_8).get();
  }
}
