package org.splicesig.replay.read;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.csv.CSVException;
import org.apache.commons.csv.CSVFormat;
import org.apache.commons.csv.CSVRecord;
import org.apache.commons.csv.QuoteMode;
import org.jspecify.annotations.Nullable;

/**
 * Cuts lines into cells. Commons CSV reads those that have quotes. It is fed a line at a time, so
 * that a comment cannot open a quote and a broken row does not take the next ones with it.
 */
final class Splitter {
  private static final Pattern DAY =
      Pattern.compile("(?i)\\[?\\d{1,4}[-/.]\\w{1,3}[-/.]\\d{1,4}|(event_?)?date");
  private static final Pattern AFTER_CLOCK =
      Pattern.compile("(?i)([ap]m|utc|gmt|[+-]\\d\\d:?\\d\\d)]?");

  private final char delimiter;
  private final Lines lines;
  private final CSVFormat format;
  private final List<String> cells = new ArrayList<>();
  private final List<String> continued = new ArrayList<>();
  private @Nullable Iterator<CSVRecord> parser;
  private Reader feed = Reader.nullReader();
  private int rowChars;
  private boolean mayContinue;

  /**
   * The last line that a row with a broken quote reached. Rows that start before it may not span
   * lines: they would break at the same place, and retrying each would take quadratic time.
   */
  private long brokenAt;

  /** A space as the delimiter stands for any run of spaces and tabs. */
  Splitter(char delimiter, Lines lines) {
    this.delimiter = delimiter;
    this.lines = lines;
    format =
        CSVFormat.RFC4180
            .builder()
            .setDelimiter(delimiter)
            .setIgnoreSurroundingSpaces(true)
            .setQuoteMode(QuoteMode.ALL_NON_NULL) // Empty cells are null, unless quoted.
            .get();
  }

  /** Splits the line last read. If {@code mayContinue}, an open quote takes in later lines. */
  Row split(String line, boolean mayContinue) throws IOException {
    long number = lines.number();
    String text = delimiter == ' ' ? line.replace('\t', ' ').strip() : line;
    this.mayContinue = mayContinue && number >= brokenAt;
    cells.clear();
    if (text.indexOf('"') < 0) {
      splitPlain(text);
    } else if (!splitQuoted(text)) {
      if (delimiter != '\t') {
        return new Row(number, "a quote is not closed, or has text after it");
      }
      splitPlain(text); // Most writers of tab-separated text do not quote.
    }
    if (delimiter == ' ') {
      joinDatesToClocks();
    }
    return new Row(number, cells.toArray(new String[0]));
  }

  private void splitPlain(String line) {
    for (int start = 0, end; start <= line.length(); start = end + 1) {
      end = line.indexOf(delimiter, start);
      end = end < 0 ? line.length() : end;
      if (end > start || delimiter != ' ') {
        cells.add(line.substring(start, end).strip());
      }
    }
  }

  private boolean splitQuoted(String line) throws IOException {
    feed = new StringReader(line + "\n");
    rowChars = line.length();
    continued.clear();
    if (parser == null) {
      parser = format.parse(new Feed()).iterator();
    }
    try {
      for (String cell : parser.next().values()) {
        if (cell != null || delimiter != ' ') {
          cells.add(cell == null ? "" : cell.strip());
        }
      }
      return true;
    } catch (UncheckedIOException e) {
      if (!(e.getCause() instanceof CSVException)) {
        throw e.getCause();
      }
      parser = null;
      brokenAt = Math.max(brokenAt, lines.number());
      lines.unread(continued);
      return false;
    }
  }

  /** Makes one cell of "2010-01-02 5:40 PM", and one name of a header's "date time". */
  private void joinDatesToClocks() {
    int kept = 0;
    for (int start = 0, end; start < cells.size(); start = end) {
      end = endOfTime(start);
      cells.set(
          kept++,
          end == start + 1 ? cells.get(start) : String.join(" ", cells.subList(start, end)));
    }
    cells.subList(kept, cells.size()).clear();
  }

  /** Returns the index after the date and time that begin at {@code start}, or else start + 1. */
  private int endOfTime(int start) {
    int end = start + 1;
    String next = end < cells.size() ? cells.get(end) : "";
    boolean clock = next.indexOf(':') > 0 && Character.isDigit(next.charAt(0));
    if ((clock || next.equalsIgnoreCase("time")) && DAY.matcher(cells.get(start)).matches()) {
      do {
        end++;
      } while (clock && end < cells.size() && AFTER_CLOCK.matcher(cells.get(end)).matches());
    }
    return end;
  }

  /** Feeds the parser one line. It reads past that line only when a quote is still open. */
  private final class Feed extends Reader {
    @Override
    public int read(char[] buffer, int offset, int length) throws IOException {
      int count = feed.read(buffer, offset, length);
      String line = count < 0 && mayContinue && rowChars <= Limits.ROW_CHARS ? lines.next() : null;
      if (line == null) {
        return count;
      }
      continued.add(line);
      rowChars += line.length() + 1;
      feed = new StringReader(line + "\n");
      return feed.read(buffer, offset, length);
    }

    @Override
    public void close() {}
  }
}
