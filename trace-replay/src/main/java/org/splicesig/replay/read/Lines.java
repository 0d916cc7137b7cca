package org.splicesig.replay.read;

import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.trace.TraceException;

/** Numbered lines of bounded length. */
final class Lines {
  private static final char BYTE_ORDER_MARK = 0xFEFF;

  private final BufferedReader reader;
  private final Deque<String> unread = new ArrayDeque<>();
  private long number;
  private long fetched;

  Lines(Reader text) {
    reader =
        new BufferedReader(
            new FilterReader(text) {
              @Override
              public int read(char[] buffer, int offset, int length) throws IOException {
                // All that was fetched since next() began belongs to one unfinished line.
                if (fetched > Limits.ROW_CHARS + length) {
                  throw tooLong();
                }
                int count = in.read(buffer, offset, length);
                fetched += count;
                return count;
              }
            });
  }

  /** Returns the next line without its end, or null. */
  @Nullable String next() throws IOException {
    fetched = 0;
    String line = unread.isEmpty() ? reader.readLine() : unread.pop();
    if (line == null) {
      return null;
    }
    if (line.length() > Limits.ROW_CHARS) {
      throw tooLong();
    }
    number++;
    // Files that were joined with cat have byte-order marks in the middle.
    return !line.isEmpty() && line.charAt(0) == BYTE_ORDER_MARK ? line.substring(1) : line;
  }

  /** Pushes back the lines last read, so that {@link #next} returns them again. */
  void unread(List<String> lines) {
    for (int i = lines.size() - 1; i >= 0; i--) {
      unread.push(lines.get(i));
    }
    number -= lines.size();
  }

  /** Returns the latest line's number, from 1. */
  long number() {
    return number;
  }

  /** Returns whether a line starts as comments do, or is a Markdown code fence. */
  static boolean isComment(String line) {
    String text = line.stripLeading();
    return text.startsWith("#")
        || text.startsWith("%")
        || text.startsWith("//")
        || text.startsWith("```");
  }

  private TraceException tooLong() {
    return new TraceException(
        "line "
            + (number + 1)
            + " is longer than "
            + Wording.groupedCount(Limits.ROW_CHARS, "character"),
        "Leave out the messages' text; only times, ids and sizes are used.");
  }
}
