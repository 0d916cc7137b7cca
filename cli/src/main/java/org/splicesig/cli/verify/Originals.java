package org.splicesig.cli.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import org.splicesig.Message;
import org.splicesig.cli.io.ByteOrderMark;
import org.splicesig.cli.io.LineReader;

/**
 * Takes a message's bytes, and guesses what the message was before each {@link Change}. The first
 * piece must hold the whole of any byte-order mark.
 */
final class Originals implements LineReader.Pieces {
  record Guess(Change change, Message message) {}

  private final boolean wholeFile;

  /** The message as it is, and then without its byte-order mark if it has one. */
  private final List<Reading> readings = new ArrayList<>(2);

  private Originals(boolean wholeFile) {
    this.wholeFile = wholeFile;
  }

  static Originals ofLine() {
    return new Originals(false);
  }

  static Originals ofFile() {
    return new Originals(true);
  }

  @Override
  public void accept(byte[] bytes, int offset, int length) {
    if (!readings.isEmpty()) {
      readings.forEach(reading -> reading.update(bytes, offset, length));
      return;
    }
    readings.add(new Reading().update(bytes, offset, length));
    int mark = ByteOrderMark.lengthAt(bytes, offset, length);
    if (mark > 0) {
      readings.add(new Reading().update(bytes, offset + mark, length - mark));
    }
  }

  /** Returns the guesses, simplest first. Call it once, after the last piece. */
  List<Guess> guesses() {
    List<Guess> guesses = new ArrayList<>();
    if (!readings.isEmpty()) {
      readings.get(0).guess((change, message) -> guesses.add(new Guess(change, message)));
    }
    if (readings.size() > 1) {
      Reading unmarked = readings.get(1);
      guesses.add(new Guess(Change.MARK_ADDED, unmarked.ending.replace("", "")));
      unmarked.guess(
          (change, message) -> guesses.add(new Guess(Change.MARK_AND_LINE_ENDS, message)));
    }
    return guesses;
  }

  private final class Reading {
    private final Ending ending = new Ending();
    private final List<LineEnds> lfAndCrlf =
        wholeFile ? List.of(new LineEnds(false), new LineEnds(true)) : List.of();

    Reading update(byte[] bytes, int offset, int length) {
      ending.update(bytes, offset, length);
      lfAndCrlf.forEach(converted -> converted.update(bytes, offset, length));
      return this;
    }

    void guess(BiConsumer<Change, Message> guess) {
      if (!wholeFile) {
        if (ending.is("\r")) {
          guess.accept(Change.TO_CRLF, ending.replace("\r", ""));
        } else {
          guess.accept(Change.TO_LF, ending.replace("", "\r"));
        }
        return;
      }
      guess.accept(Change.TO_CRLF, lfAndCrlf.get(0).finish());
      guess.accept(Change.TO_LF, lfAndCrlf.get(1).finish());
      for (String newline : List.of("\n", "\r\n")) {
        guess.accept(Change.NEWLINE_REMOVED, ending.replace("", newline));
        if (ending.is(newline)) {
          guess.accept(Change.NEWLINE_ADDED, ending.replace(newline, ""));
        }
      }
    }
  }
}
