package org.splicesig.replay.read;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.Reader;
import java.io.SequenceInputStream;
import java.io.StringReader;
import java.nio.charset.Charset;
import java.util.List;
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
  private static final int PEEK = 512;

  /** The first bytes of each format that is not read, its name, and how to convert it. */
  private static final String[][] FOREIGN = {
    {"PAR1", "Parquet", "Convert it: duckdb -csv -c \"FROM read_parquet('FILE')\" > trace.csv"},
    {"PK\3\4.{26}(\\[Content_T|_rels/|docProps/|xl/)", "an xlsx workbook", "Save it as CSV."},
    {"\\xd0\\xcf\\x11|PK\3\4.{26}mimetype", "an xls or ods workbook", "Save it as CSV."},
    {"PK\3\4", "a zip archive", "Unpack it, and name the folder: unzip FILE -d FOLDER"},
    {".{257}ustar[ \0]", "a tar archive", "Unpack it, and name the folder: tar -xf FILE"},
    {"BZh\\d1AY", "compressed with bzip2", "Unpack it: bunzip2 -k FILE"},
    {"\\xfd7zXZ", "compressed with xz", "Unpack it: unxz -k FILE"},
    {"SQLite f", "an SQLite database", "Export it: sqlite3 -csv -header FILE 'SELECT * FROM TABLE'"}
  };

  /** Undoes gzip or zstd. Closing the result frees the decompressor. */
  static InputStream decompress(InputStream source) throws IOException {
    InputStream bytes =
        new BufferedInputStream(source, BUFFER) {
          // Java 17 stops reading gzip after a member if available() is 0, as it may be on a pipe.
          @Override
          public synchronized int available() {
            return 1;
          }
        };
    String start = peek(bytes);
    // zstd-jni may overlook a cut in a later frame, unless more than a block follows to be skipped.
    InputStream end = IOUtils.toInputStream("P*M\30\0\0\3\0" + "\0".repeat(3 << 16), ISO_8859_1);
    try {
      return start.matches("(?s)(\\(\\xb5/\\xfd|[P-_]\\*M\\x18).*")
          ? new ZstdInputStreamNoFinalizer(new SequenceInputStream(bytes, end))
          : start.startsWith("\037\213") ? new GZIPInputStream(bytes, BUFFER) : bytes;
    } catch (LinkageError e) {
      throw new TraceException("the zstd library does not load here", "Unpack it: unzstd FILE");
    }
  }

  static DecodedInput of(InputStream plain, @Nullable Charset given) throws IOException {
    InputStream bytes = new BufferedInputStream(plain, BUFFER);
    String start = peek(bytes);
    for (String[] format : FOREIGN) {
      if (start.matches("(?s)(" + format[0] + ").*")) {
        throw new TraceException("it is " + format[1] + ", not text", format[2]);
      }
    }
    TextInput input = TextInput.open(bytes, given != null ? given : UTF_8);
    Reader rest = input.reader();
    char[] buffer = new char[Limits.ROW_CHARS + 1];
    String head = new String(buffer, 0, IOUtils.read(rest, buffer));
    if (head.chars().limit(1024).anyMatch(c -> c == 0)) {
      throw new TraceException(
          "it is not text in " + input.charset(),
          "Export it as CSV or JSON, or give --encoding, as UTF-16 with no byte-order mark needs.");
    }
    String packed = plain instanceof GZIPInputStream ? ", gzip" : ", zstd";
    String coding = input.charset() + (plain instanceof BufferedInputStream ? "" : packed);
    return new DecodedInput(head, new SequenceReader(new StringReader(head), rest), coding);
  }

  /** Returns the first lines that are neither blank nor comments. */
  List<String> lines() {
    return head.lines()
        .filter(l -> !l.isBlank() && !Lines.isComment(l))
        .limit(Sample.ROWS)
        .toList();
  }

  private static String peek(InputStream bytes) throws IOException {
    bytes.mark(PEEK);
    String start = new String(bytes.readNBytes(PEEK), ISO_8859_1);
    bytes.reset();
    return start;
  }
}
