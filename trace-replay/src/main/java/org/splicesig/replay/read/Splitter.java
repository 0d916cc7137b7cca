package org.splicesig.replay.read;

import java.io.IOException;
import java.io.Reader;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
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
  /** Stands for a space within a time, while a line is cut at spaces. Unicode never assigns it. */
  private static final char SPACE_IN_TIME = 0xFDD0;

  private final char delimiter;
  private final Lines lines;
  private final CSVFormat format;
  private List<String> cells = List.of();
  private final List<String> continued = new ArrayList<>();
  private @Nullable Iterator<CSVRecord> parser;
  private Reader feed = Reader.nullReader();
  private int rowChars;
  private int wholeRow;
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
    CSVFormat.Builder csv = CSVFormat.RFC4180.builder().setDelimiter(delimiter);
    // With this quote mode, empty cells are null unless they are quoted.
    format = csv.setIgnoreSurroundingSpaces(true).setQuoteMode(QuoteMode.ALL_NON_NULL).get();
  }

  /** Splits the line last read. If {@code mayContinue}, an open quote takes in later lines. */
  Row split(String line, boolean mayContinue) throws IOException {
    long number = lines.number();
    String spaced = delimiter == ' ' ? line.replace('\t', ' ').strip() : null;
    String text = spaced == null ? line : TimeSpans.withSpacesAs(SPACE_IN_TIME, spaced);
    // Most writers of tabs or bars do not quote, so a quote there must not swallow a whole row.
    boolean mayBeUnquoted = delimiter == '\t' || delimiter == '|';
    wholeRow = mayBeUnquoted && width(line) == cells.size() && cells.size() > 1 ? cells.size() : 0;
    this.mayContinue = mayContinue && number >= brokenAt;
    cells = new ArrayList<>();
    if (text.indexOf('"') < 0) {
      splitPlain(text);
    } else if (!splitQuoted(text)) {
      if (!mayBeUnquoted) {
        return Row.broken(number, "a quote is not closed, or has text after it");
      }
      splitPlain(text);
    }
    if (delimiter == ' ') {
      cells.replaceAll(cell -> cell.replace(SPACE_IN_TIME, ' '));
    }
    return new Row(number, cells, "");
  }

  private long width(String line) {
    return 1 + line.chars().filter(c -> c == delimiter).count();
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
    parser = parser != null ? parser : format.parse(new Feed()).iterator();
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
      mayContinue = width(line) != wholeRow;
      feed = new StringReader(mayContinue ? line + "\n" : "");
      return feed.read(buffer, offset, length);
    }

    @Override
    public void close() {}
  }
}
