package org.splicesig.cli.io;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;
import org.splicesig.Bundle;
import org.splicesig.internal.digest.ByteOrderMark;
import org.splicesig.internal.io.TextInput;

/**
 * Reads one base64 signature or bundle per line. A line that is blank, too long or not base64 gives
 * an empty array, so later lines keep their numbers; if it begins as a bundle does, it gives bytes
 * that {@link SignatureText#parseBundle} refuses. Blank lines at the very end are ignored. A file
 * that is one bundle's raw bytes counts as one line.
 */
public final class SignatureLines {
  private final MessageLineReader lines;
  private final IncrementalBase64Decoder decoder = new IncrementalBase64Decoder();
  private boolean carriageReturns;
  private long blanksDue;
  private byte @Nullable [] afterBlanks;

  /** Fails if the first line is not text, so that the wrong encoding is not taken for forgery. */
  public SignatureLines(InputStream in) throws IOException {
    InputStream text = new BufferedInputStream(TextInput.open(in, UTF_8).utf8());
    text.mark(Integer.BYTES);
    byte[] start = text.readNBytes(Integer.BYTES);
    if ((start.length > 0 && start[0] == 0) || (start.length > 1 && start[1] == 0)) {
      throw new CommandException(
          "the signatures start with " + TextInput.HAS_ZEROS, TextInput.SAVE_AS_UTF_8);
    }
    text.reset();
    afterBlanks = Bundle.isBundle(start) ? text.readNBytes(Bundle.MAX_BYTES + 1) : null;
    lines = new MessageLineReader(afterBlanks == null ? text : InputStream.nullInputStream());
  }

  /** Returns the next line's signature or bundle, or null at the end. */
  public byte @Nullable [] next() throws IOException {
    while (afterBlanks == null) {
      if (!lines.nextLine()) {
        return null;
      }
      afterBlanks = decodeUnlessBlank();
      blanksDue += afterBlanks == null ? 1 : 0;
    }
    if (blanksDue > 0) {
      blanksDue--;
      return SignatureText.UNREADABLE;
    }
    byte[] signature = afterBlanks;
    afterBlanks = null;
    return signature;
  }

  /** Returns whether an unreadable line had a CR inside it, as when CR alone ends the lines. */
  public boolean sawCarriageReturns() {
    return carriageReturns;
  }

  private byte @Nullable [] decodeUnlessBlank() throws IOException {
    byte[] text = lines.buffer();
    int from = lines.start();
    int to = lines.end();
    from += ByteOrderMark.lengthAt(text, from, to - from); // Left by joining two files.
    while (from < to && SignatureText.isSpace(text[from])) {
      from++;
    }
    while (from < to && SignatureText.isSpace(text[to - 1])) {
      to--;
    }
    if (from == to && lines.isWhole()) {
      return null;
    }
    boolean bundle = SignatureText.hasBundlePrefix(text, from, to);
    if (bundle && !lines.isWhole()) {
      return decodeLongBundle(from);
    }
    byte[] signature = lines.isWhole() ? decoder.decode(text, from, to) : SignatureText.UNREADABLE;
    if (signature.length > 0) {
      return signature;
    }
    carriageReturns |= SignatureText.hasCarriageReturn(text, from, to);
    return bundle ? SignatureText.UNREADABLE_BUNDLE : signature;
  }

  private byte[] decodeLongBundle(int from) throws IOException {
    LongBase64Decoder pieces = new LongBase64Decoder();
    lines.skipTo(from);
    lines.showRest(pieces::accept);
    byte[] bundle = pieces.finish();
    carriageReturns |= pieces.failedAtCarriageReturn();
    return bundle.length > 0 ? bundle : SignatureText.UNREADABLE_BUNDLE;
  }
}
