package org.splicesig.internal.digest;

import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.splicesig.Message;

/**
 * Takes a message's bytes, and guesses what the message was before each {@link TextChange}. The
 * first piece must hold the whole of any byte-order mark. Not thread-safe.
 */
public final class OriginalGuesser {
  public record Guess(TextChange change, Message message) {}

  private final boolean wholeFile;

  /** The message as it is, and then without its byte-order mark if it has one. */
  private final List<Variant> variants = new ArrayList<>(2);

  private OriginalGuesser(boolean wholeFile) {
    this.wholeFile = wholeFile;
  }

  public static OriginalGuesser ofLine() {
    return new OriginalGuesser(false);
  }

  public static OriginalGuesser ofFile() {
    return new OriginalGuesser(true);
  }

  /** Hashes a whole stream, and also guesses from it if its first 64 KiB have no NUL. */
  public Message read(InputStream input) throws IOException {
    MessageDigest digest = Sha256.create();
    byte[] buffer = new byte[1 << 16];
    int count = input.readNBytes(buffer, 0, buffer.length);
    boolean text = true;
    for (int i = 0; i < count; i++) {
      text &= buffer[i] != 0;
    }
    for (; count >= 0; count = input.read(buffer)) {
      digest.update(buffer, 0, count);
      if (text) {
        accept(buffer, 0, count);
      }
    }
    return Message.ofDigest(digest.digest());
  }

  public void accept(byte[] bytes, int offset, int length) {
    if (!variants.isEmpty()) {
      variants.forEach(variant -> variant.update(bytes, offset, length));
      return;
    }
    variants.add(new Variant().update(bytes, offset, length));
    int mark = ByteOrderMark.lengthAt(bytes, offset, length);
    if (mark > 0) {
      variants.add(new Variant().update(bytes, offset + mark, length - mark));
    }
  }

  /** Returns the guesses, simplest first. Call it once, after the last piece. */
  public List<Guess> guesses() {
    List<Guess> guesses = new ArrayList<>();
    if (!variants.isEmpty()) {
      variants.get(0).guess((change, message) -> guesses.add(new Guess(change, message)));
    }
    if (variants.size() > 1) {
      Variant unmarked = variants.get(1);
      guesses.add(new Guess(TextChange.MARK_ADDED, unmarked.ending.replace("", "")));
      unmarked.guess(
          (change, message) -> guesses.add(new Guess(TextChange.MARK_AND_LINE_ENDS, message)));
    }
    return guesses;
  }

  private final class Variant {
    private final SuffixHasher ending = new SuffixHasher();
    private final List<LineEndHasher> lfAndCrlf =
        wholeFile ? List.of(new LineEndHasher(false), new LineEndHasher(true)) : List.of();

    Variant update(byte[] bytes, int offset, int length) {
      ending.update(bytes, offset, length);
      lfAndCrlf.forEach(converted -> converted.update(bytes, offset, length));
      return this;
    }

    void guess(BiConsumer<TextChange, Message> guess) {
      if (!wholeFile) {
        if (ending.is("\r")) {
          guess.accept(TextChange.TO_CRLF, ending.replace("\r", ""));
        } else {
          guess.accept(TextChange.TO_LF, ending.replace("", "\r"));
        }
        return;
      }
      guess.accept(TextChange.TO_CRLF, lfAndCrlf.get(0).finish());
      guess.accept(TextChange.TO_LF, lfAndCrlf.get(1).finish());
      for (String newline : List.of("\n", "\r\n")) {
        guess.accept(TextChange.NEWLINE_REMOVED, ending.replace("", newline));
        if (ending.is(newline)) {
          guess.accept(TextChange.NEWLINE_ADDED, ending.replace(newline, ""));
        }
      }
    }
  }
}
