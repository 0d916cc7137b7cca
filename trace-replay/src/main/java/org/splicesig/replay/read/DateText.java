package org.splicesig.replay.read;

import java.time.DateTimeException;
import java.time.DayOfWeek;
import java.time.Month;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A date as it was written, before anything is assumed about it.
 *
 * @param month the month, or if the form is {@link Form#EITHER} the first number
 * @param day the day, or the second number
 * @param clock nanoseconds since midnight
 * @param tick the text's resolution in nanoseconds: a second, a minute or a day
 */
record DateText(
    Form form, int year, int month, int day, long clock, long tick, @Nullable ZoneId zone) {
  static final long DAY = Unit.DAYS.nanos;
  private static final long SECOND = Unit.SECONDS.nanos;

  enum Form {
    /** Only one order is possible. */
    PLAIN,
    /** Such as 1/2/2010. */
    EITHER,
    /** Such as 10/01/02, where even the year may be first. */
    ANY
  }

  private static final Pattern CLOCK =
      Pattern.compile(
          "(?i)(?:^|[ T:_]|(?<=,))(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d+))?)?(?![\\d:])"
              + " ?(?:([ap])\\.?m\\b\\.?)?"
              + " ?(?:(?:GMT|UTC)?([+-]\\d\\d?(?::?\\d\\d)?)|(Z|UTC?|GMT|[ECMP][SD]T|CES?T)\\b)?");
  private static final Pattern NUMERIC = Pattern.compile("(\\d{1,4})([-/.])(\\d\\d?)\\2(\\d{1,4})");
  private static final Pattern COMPACT =
      Pattern.compile("^(\\d{4})(\\d\\d)(\\d\\d)T(\\d\\d)(\\d\\d)(\\d\\d)");

  /** A suffix such as "(PST)" or "[Europe/Paris]", which only repeats the offset before it. */
  private static final Pattern REMARK =
      Pattern.compile("(?<=[+-]\\d\\d:?\\d\\d|Z|GMT)( ?\\([^)]*\\)|\\[[^]]*]| [A-Z]{3,4})$");

  /** The North American names are those of RFC 5322. */
  private static final Map<String, Integer> HOURS =
      Map.of(
          "EST", -5, "EDT", -4, "CST", -6, "CDT", -5, "MST", -7, "MDT", -6, "PST", -8, "PDT", -7,
          "CET", 1, "CEST", 2);

  /** Returns null if the text is not a date. */
  static @Nullable DateText parse(String cell) {
    try {
      DateText iso = iso(cell);
      return iso != null || cell.length() > CellShape.MAX_CHARS
          ? iso
          : spelled(Numbers.narrow(cell));
    } catch (DateTimeException e) {
      return null;
    }
  }

  static boolean isClock(String cell) {
    return cell.length() <= CellShape.MAX_CHARS && CLOCK.matcher(Numbers.narrow(cell)).matches();
  }

  /** Parses the usual ISO 8601 form without a regular expression, which is ten times as fast. */
  private static @Nullable DateText iso(String s) {
    int end = 19;
    if (s.length() < end
        || s.charAt(4) != '-'
        || s.charAt(7) != '-'
        || (s.charAt(10) != 'T' && s.charAt(10) != ' ')
        || s.charAt(13) != ':'
        || s.charAt(16) != ':') {
      return null;
    }
    long fraction = 0;
    if (s.length() > end && s.charAt(end) == '.') {
      for (long step = SECOND / 10; Numbers.digits(s, ++end, end + 1) >= 0; step /= 10) {
        fraction += step * (s.charAt(end) - '0');
      }
    }
    int rest = s.length() - end;
    boolean offset = rest == 6 && "+-".indexOf(s.charAt(end)) >= 0;
    if (rest != 0 && !offset && !(rest == 1 && s.charAt(end) == 'Z')) {
      return null;
    }
    int year = (int) Numbers.digits(s, 0, 4);
    long clock = clock(two(s, 11), two(s, 14), two(s, 17)) + fraction;
    ZoneId zone = rest == 0 ? null : ZoneOffset.of(s.substring(end));
    return new DateText(Form.PLAIN, year, two(s, 5), two(s, 8), clock, SECOND, zone);
  }

  private static int two(String text, int start) {
    return (int) Numbers.digits(text, start, start + 2);
  }

  private static long clock(int hour, int minute, int second) {
    boolean midnight = hour == 24 && minute == 0 && second == 0;
    if ((hour | minute | second) < 0 || (hour > 23 && !midnight) || minute > 59 || second > 60) {
      throw new DateTimeException("not a time of day");
    }
    return ((hour * 60L + minute) * 60 + second) * SECOND;
  }

  private static @Nullable DateText spelled(String cell) {
    boolean bracketed = cell.startsWith("[") && cell.endsWith("]");
    String text = bracketed ? cell.substring(1, cell.length() - 1) : cell;
    text = COMPACT.matcher(REMARK.matcher(text).replaceFirst("")).replaceFirst("$1-$2-$3T$4:$5:$6");
    Matcher m = CLOCK.matcher(text);
    if (!m.find()) {
      return date(text, 0, DAY, null);
    }
    int hour = Integer.parseInt(m.group(1));
    if (m.group(5) != null) {
      hour = hour > 12 ? -1 : hour % 12 + (m.group(5).equalsIgnoreCase("p") ? 12 : 0);
    }
    boolean seconds = m.group(3) != null;
    long clock =
        clock(hour, Integer.parseInt(m.group(2)), seconds ? Integer.parseInt(m.group(3)) : 0)
            + (m.group(4) == null ? 0 : Numbers.digits(m.group(4) + "00000000", 0, 9));
    ZoneId zone = null;
    if (m.group(6) != null) {
      zone = ZoneOffset.of(m.group(6).replaceFirst("^([+-])(\\d:)", "$10$2"));
    } else if (m.group(7) != null) {
      zone = ZoneOffset.ofHours(HOURS.getOrDefault(m.group(7).toUpperCase(Locale.ROOT), 0));
    }
    String date = text.substring(0, m.start()) + " " + text.substring(m.end());
    return date(date, clock, seconds ? SECOND : 60 * SECOND, zone);
  }

  private static @Nullable DateText date(
      String text, long clock, long tick, @Nullable ZoneId zone) {
    Matcher m = NUMERIC.matcher(text.replace(',', ' ').strip());
    if (!m.matches()) {
      return withMonthName(text, clock, tick, zone);
    }
    int first = Integer.parseInt(m.group(1));
    int second = Integer.parseInt(m.group(3));
    int third = Integer.parseInt(m.group(4));
    if (m.group(1).length() == 4) {
      return new DateText(Form.PLAIN, first, second, third, clock, tick, zone);
    }
    int year = year(m.group(4));
    if (year < 0 || first > 31) {
      return null;
    }
    if (m.group(2).equals(".")) {
      return new DateText(Form.PLAIN, year, second, first, clock, tick, zone);
    }
    boolean padded = m.group().length() == 8 && m.group(4).length() == 2;
    Form form = padded && second <= 12 && third <= 31 ? Form.ANY : Form.EITHER;
    return new DateText(form, year, first, second, clock, tick, zone);
  }

  private static @Nullable DateText withMonthName(
      String text, long clock, long tick, @Nullable ZoneId zone) {
    List<String> numbers = new ArrayList<>();
    int month = 0;
    for (String word : text.toUpperCase(Locale.ROOT).split("[-/., ]+", -1)) {
      if (word.matches("\\d{1,4}(ST|ND|RD|TH)?")) {
        numbers.add(word.replaceAll("\\D", ""));
      } else if (month == 0 && index(Month.values(), word) >= 0) {
        month = index(Month.values(), word) + 1;
      } else if (!word.isEmpty() && !word.equals("AT") && index(DayOfWeek.values(), word) < 0) {
        return null;
      }
    }
    if (month == 0 || numbers.size() != 2) {
      return null;
    }
    int yearAt = numbers.get(0).length() == 4 ? 0 : 1;
    int day = Integer.parseInt(numbers.get(1 - yearAt));
    return new DateText(Form.PLAIN, year(numbers.get(yearAt)), month, day, clock, tick, zone);
  }

  private static int index(Enum<?>[] names, String word) {
    return Arrays.stream(names)
        .map(name -> word.length() >= 3 && name.name().startsWith(word))
        .toList()
        .indexOf(true);
  }

  /** Parses a year. Two digits mean 1970 to 2069, and one or three digits give -1. */
  private static int year(String digits) {
    int year = Integer.parseInt(digits);
    return digits.length() == 4 ? year : digits.length() == 2 ? 1970 + (year + 30) % 100 : -1;
  }
}
