package org.splicesig.replay.read;

import java.io.BufferedReader;
import java.io.FilterReader;
import java.io.IOException;
import java.io.Reader;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.trace.TraceException;

/** Numbered lines of bounded length. */
final class Lines {
  /** A comment, a code fence, Excel's hint, or a rule or footer of a database's table. */
  private static final Pattern NOT_A_ROW =
      Pattern.compile(
          "\\s*+(?:[#%]|//|\"?sep=.\"?$|```|[-=+|:\\s\\u2500-\\u257f]{3,}+$"
              + "|\\(\\d+ rows?( affected)?\\)|\\d+ rows? in set|Time: [\\d.,]+ ms)");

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
    } else if (line.length() > Limits.ROW_CHARS) {
      throw tooLong();
    }
    number++;
    // Files that were joined with cat have byte-order marks in the middle.
    return line.startsWith("\ufeff") ? line.substring(1) : line;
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

  static boolean isComment(String line) {
    boolean data = !line.isEmpty() && Character.isDigit(line.charAt(0)) && !line.contains(" row");
    return !data && NOT_A_ROW.matcher(line).lookingAt();
  }

  /** Returns whether a line names the columns, as in a W3C extended log. */
  static boolean declaresFields(String line) {
    return line.startsWith("#Fields:") || line.startsWith("#fields\t");
  }

  private TraceException tooLong() {
    String limit = Wording.groupedCount(Limits.ROW_CHARS, "character");
    String cause = "line " + (number + 1) + " is longer than " + limit;
    return new TraceException(cause, "Leave out the text; only times, ids and sizes are used.");
  }
}
