package org.splicesig.cli.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.splicesig.Message;
import org.splicesig.cli.io.ByteOrderMark;
import org.splicesig.cli.io.MessageLineReader;

/**
 * Takes a message's bytes, and guesses what the message was before each {@link TextChange}. The
 * first piece must hold the whole of any byte-order mark.
 */
final class OriginalGuesser implements MessageLineReader.Pieces {
  record Guess(TextChange change, Message message) {}

  private final boolean wholeFile;

  /** The message as it is, and then without its byte-order mark if it has one. */
  private final List<Variant> variants = new ArrayList<>(2);

  private OriginalGuesser(boolean wholeFile) {
    this.wholeFile = wholeFile;
  }

  static OriginalGuesser ofLine() {
    return new OriginalGuesser(false);
  }

  static OriginalGuesser ofFile() {
    return new OriginalGuesser(true);
  }

  @Override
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
  List<Guess> guesses() {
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
