package org.splicesig.replay.read;

import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds times within a line, so that none is cut in two. */
final class TimeSpans {
  private static final String MONTH = "(?:jan|feb|ma[ry]|apr|ju[nl]|aug|sep|oct|nov|dec)[a-z]{0,6}";
  private static final String CLOCK =
      """
      \\d\\d?:\\d\\d(?::\\d\\d(?:\\.\\d{1,9}|,\\d{3}\\b)?)?(?:\\h?[ap]m\\b)?\
      (?: ?(?:[+-]\\d\\d:?\\d\\d|(?-i:Z|UTC|GMT|[ECMP][SD]T|CES?T))\\b){0,2}(?: m=\\S{1,20})?""";

  /** A date and time, a time of day, or the two names of a header's "date time". */
  private static final Pattern TIME =
      Pattern.compile(
          """
          (?i)(?<![\\w:.])(?:(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? )?(?:\
          (?:\\d{1,4}[-/.]\\w{1,3}[-/.]\\d{1,4}|\\d\\d? MONTH \\d{4}|MONTH \\d\\d?,? \\d{4})\
          (?:(?:[T:_]|,? {1,3}(?:@ |at )?)CLOCK)?|MONTH {1,2}\\d\\d? CLOCK(?: (?:19|20)\\d\\d\\b)?)\
          |CLOCK|(?:event_?)?date {1,30}time\\b)"""
              .replace("MONTH", MONTH)
              .replace("CLOCK", CLOCK));

  private TimeSpans() {}

  /** Replaces the spaces within times. */
  static String withSpacesAs(char mark, String line) {
    Matcher m = TIME.matcher(line.chars().allMatch(c -> c <= '9') ? "" : line);
    return m.find()
        ? m.replaceAll(t -> Matcher.quoteReplacement(t.group().replace(' ', mark)))
        : line;
  }

  /** Returns whether a line's first time holds a comma, and is followed by another separator. */
  static boolean isCut(String line, char delimiter) {
    Matcher m = TIME.matcher(delimiter == ',' ? line : "");
    return m.find() && m.group().contains(",") && line.substring(m.end()).matches("[\\s\\];|].*");
  }

  /** Returns a pattern for the words up to the end of a line's first time, or "" if it has none. */
  static String pattern(String line) {
    Matcher m = TIME.matcher(line).region(0, Math.min(line.length(), 2 * CellShape.MAX_CHARS));
    if (!m.find()) {
      return "";
    }
    String before = line.substring(0, m.start()).replaceFirst("\\S+$", "");
    return "^" + words(before) + "\\W*(?<time>" + words(m.group()) + "\\b)";
  }

  private static String words(String text) {
    return text.replaceAll("\\S+", "\\\\S+").replaceAll("\\s+", "\\\\s+");
  }
}
