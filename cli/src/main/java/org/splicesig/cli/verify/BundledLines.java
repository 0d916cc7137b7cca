package org.splicesig.cli.verify;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.cli.io.LinePairs;
import org.splicesig.cli.io.MessageLineReader;
import org.splicesig.cli.io.MessageListBuilder;
import org.splicesig.internal.digest.OriginalGuesser;
import org.splicesig.internal.digest.OriginalGuesser.Guess;
import org.splicesig.internal.digest.TextChange;
import org.splicesig.verify.internal.WindowedVerifier;

/**
 * The lines of one bundle, with guesses at what they were when signed. The first line's guesses
 * decide the list's: a byte-order mark comes only there, and a conversion changes all line ends in
 * the same direction.
 *
 * <p>Lines are held so that the guesses need be hashed only after a mismatch. Lines that are too
 * many or too long to hold are converted and hashed as they are read.
 */
final class BundledLines implements WindowedVerifier.ListGuesser {
  private static final int MAX_HELD_BYTES = 8 << 20;
  private static final int ARRAY_BYTES = 24;

  private final MessageListBuilder asRead = new MessageListBuilder();
  private final MessageListBuilder converting = new MessageListBuilder();
  private final List<byte[]> held = new ArrayList<>();
  private final MessageList messages;
  private int heldBytes;
  private List<Guess> firstLineGuesses = List.of();
  private @Nullable MessageList converted;

  /** Reads the lines of the current proof. */
  BundledLines(LinePairs pairs) throws IOException {
    while (pairs.nextLine()) {
      MessageLineReader line = pairs.line();
      if (asRead.size() > 0 && line.hasLineFeed()) {
        hold(line.copy());
      } else {
        guessNow(line);
      }
    }
    messages = asRead.take();
  }

  MessageList messages() {
    return messages;
  }

  private void hold(byte[] line) {
    asRead.add(line);
    held.add(line);
    heldBytes += ARRAY_BYTES + line.length;
    if (heldBytes > MAX_HELD_BYTES) {
      convertHeld();
    }
  }

  /** Takes the first line, one longer than the buffer, or a last line that has no line end. */
  private void guessNow(MessageLineReader line) throws IOException {
    OriginalGuesser originals = OriginalGuesser.ofLine();
    Message message = line.message(originals::accept);
    List<Guess> guesses = originals.guesses();
    if (firstLineGuesses.isEmpty()) {
      firstLineGuesses = guesses;
    }
    asRead.add(message);
    convertHeld();
    Guess guess = guesses.get(0);
    boolean changed =
        guess.change() == direction() && (line.hasLineFeed() || direction() == TextChange.TO_CRLF);
    converting.add(changed ? guess.message() : message);
  }

  private TextChange direction() {
    return firstLineGuesses.get(0).change();
  }

  private void convertHeld() {
    for (byte[] line : held) {
      int length = line.length > 0 && line[line.length - 1] == '\r' ? line.length - 1 : line.length;
      if (direction() == TextChange.TO_CRLF) {
        converting.add(Arrays.copyOf(line, length));
      } else {
        byte[] withReturn = Arrays.copyOf(line, length + 1);
        withReturn[length] = '\r';
        converting.add(withReturn);
      }
    }
    held.clear();
    heldBytes = 0;
  }

  @Override
  public List<TextChange> changes() {
    return firstLineGuesses.stream().map(Guess::change).toList();
  }

  @Override
  public MessageList undo(TextChange change) {
    if (converted == null) {
      convertHeld();
      converted = converting.take();
    }
    if (change == direction()) {
      return converted;
    }
    return MessageListBuilder.withFirst(
        firstLineGuesses.get(changes().indexOf(change)).message(),
        change == TextChange.MARK_ADDED ? messages : converted);
  }
}
