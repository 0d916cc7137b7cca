package org.splicesig.cli.bundle;

import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.splicesig.cli.io.CommandException;

/** A set of line numbers, kept as ranges. */
final class ChosenLines {
  /** Stands for the end of the file, and for there being no next line. */
  static final long END = Long.MAX_VALUE;

  private static final Pattern RANGE = Pattern.compile("([0-9]{1,18})(-([0-9]{1,18})?)?");

  /** The last line of each range, by its first. No two overlap. */
  private final NavigableMap<Long, Long> ranges = new TreeMap<>();

  private long highestNamed;

  /** Reads words such as {@code 7}, {@code 10-20} and {@code 30-}, in any order. */
  ChosenLines(List<String> words) throws CommandException {
    NavigableMap<Long, Long> named = new TreeMap<>();
    for (String word : words) {
      Matcher range = RANGE.matcher(word.strip());
      long first = range.matches() ? Long.parseLong(range.group(1)) : 0;
      long last = first > 0 && range.group(3) != null ? Long.parseLong(range.group(3)) : first;
      if (first < 1 || last < first) {
        throw new CommandException(
            "'" + word + "' is not a line or a range of lines",
            "Lines count from 1. Give numbers such as 7, 10-20, or 30- for the rest.");
      }
      highestNamed = Math.max(highestNamed, last);
      named.merge(first, word.strip().endsWith("-") ? END : last, Math::max);
    }
    named.forEach(
        (first, last) -> {
          Map.Entry<Long, Long> before = ranges.lastEntry();
          boolean overlaps = before != null && before.getValue() >= first;
          ranges.merge(overlaps ? ranges.lastKey() : first, last, Math::max);
        });
  }

  /** Returns the first chosen line that is not before this one, or {@link #END}. */
  long atOrAfter(long line) {
    Map.Entry<Long, Long> around = ranges.floorEntry(line);
    if (around != null && around.getValue() >= line) {
      return line;
    }
    Long next = ranges.higherKey(line);
    return next == null ? END : next;
  }

  /** Returns the highest number that was given, which the file must reach. */
  long highestNamed() {
    return highestNamed;
  }
}
