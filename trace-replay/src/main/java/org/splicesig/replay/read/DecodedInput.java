package org.splicesig.replay.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.StringReader;
import java.io.StringWriter;
import java.nio.charset.Charset;
import java.util.regex.Pattern;
import java.util.zip.GZIPInputStream;
import org.apache.commons.io.IOUtils;
import org.apache.commons.io.input.SequenceReader;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.TextInput;
import org.splicesig.replay.trace.TraceException;

/**
 * An input as text.
 *
 * @param head its start, from which the format is detected
 * @param text all of it
 * @param coding its encoding and compression, in words
 */
record DecodedInput(String head, Reader text, String coding) {
  private static final int BUFFER = 1 << 16;

  /** The first bytes of zip (and so xlsx), xls, bzip2, xz, zstd, Parquet and SQLite. */
  private static final Pattern BINARY =
      Pattern.compile("PK\\x03\\x04|\\xd0\\xcf\\x11|BZh\\d1AY|\\xfd7zXZ|\\(\\xb5/|PAR1|SQLite f");

  static DecodedInput of(InputStream source, @Nullable Charset given) throws IOException {
    InputStream bytes =
        new BufferedInputStream(source, BUFFER) {
          // Java 17 stops reading gzip after a member if available() is 0, as it may be on a pipe.
          @Override
          public synchronized int available() {
            return 1;
          }
        };
    boolean gzip = peek(bytes).startsWith("\037\213");
    if (gzip) {
      bytes = new BufferedInputStream(new GZIPInputStream(bytes, BUFFER), BUFFER);
    }
    String start = peek(bytes);
    TextInput input = TextInput.open(bytes, given != null ? given : UTF_8);
    Charset charset = input.charset();
    Reader rest = input.reader();
    StringWriter copy = new StringWriter();
    IOUtils.copyLarge(rest, copy, 0, Limits.ROW_CHARS + 1);
    String head = copy.toString();
    if (BINARY.matcher(start).lookingAt() || head.chars().limit(1024).anyMatch(c -> c == 0)) {
      throw new TraceException(
          "it is not text in " + charset,
          "Export it as CSV or JSON, or unpack it (only gzip is read), or give --encoding, as UTF-16 with no byte-order mark needs.");
    }
    Reader text = new SequenceReader(new StringReader(head), rest);
    return new DecodedInput(head, text, charset + (gzip ? ", gzip" : ""));
  }

  private static String peek(InputStream bytes) throws IOException {
    bytes.mark(Long.BYTES);
    String start = new String(bytes.readNBytes(Long.BYTES), ISO_8859_1);
    bytes.reset();
    return start;
  }
}
