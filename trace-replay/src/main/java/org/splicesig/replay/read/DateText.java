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

  /** Only one reading; two, as in 1/2/2010; three, as in 10/01/02; or no year, as in syslog. */
  enum Form {
    PLAIN,
    EITHER,
    ANY,
    YEARLESS
  }

  private static final Pattern CLOCK =
      Pattern.compile(
          "(?i)(?:^|[ T:_]|(?<=,))(\\d\\d?):(\\d\\d)(?::(\\d\\d)(?:[.,](\\d+))?)?(?![\\d:])"
              + " ?(?:([ap])\\.?m\\b\\.?)?"
              + " ?(?:(?:GMT|UTC)?([+-]\\d\\d?(?::?\\d\\d)?)|(Z|UTC?|GMT|[ECMP][SD]T|CES?T)\\b)?");
  private static final Pattern NUMERIC = Pattern.compile("(\\d{1,4})([-/.])(\\d\\d?)\\2(\\d{1,4})");
  private static final Pattern ISO =
      Pattern.compile(
          "(\\d{4})-?(\\d\\d)-?(\\d\\d)[T ](\\d\\d):?(\\d\\d):?(\\d\\d)(?:[.,](\\d+))?(Z|[+-][\\d:]+)?");

  /** A suffix such as "(PST)" or "[Europe/Paris]", or Go's "CET m=+0.5", after an offset. */
  private static final Pattern REMARK =
      Pattern.compile(
          "(?<=[+-]\\d\\d:?\\d\\d|Z|GMT)( ?\\([^)]*\\)|\\[[^]]*]| ([A-Z]{3,5}|[+-]\\d{2,4})( m=\\S+)?)$");

  /** The North American names are those of RFC 5322. */
  private static final Map<String, Integer> HOURS =
      Map.of(
          "EST", -5, "EDT", -4, "CST", -6, "CDT", -5, "MST", -7, "MDT", -6, "PST", -8, "PDT", -7,
          "CET", 1, "CEST", 2);

  /** Returns null if the text is not a date. */
  static @Nullable DateText parse(String cell) {
    try {
      Matcher iso = ISO.matcher(cell);
      return cell.length() > CellShape.MAX_CHARS ? null : iso.matches() ? iso(iso) : spelled(cell);
    } catch (DateTimeException e) {
      return null;
    }
  }

  static boolean isClock(String cell) {
    return cell.length() <= CellShape.MAX_CHARS && CLOCK.matcher(Numbers.narrow(cell)).matches();
  }

  /** Parses the usual form of ISO 8601, several times as fast as the general way would. */
  private static DateText iso(Matcher m) {
    long clock = clock(number(m, 4), number(m, 5), number(m, 6), m.group(7));
    ZoneId zone = m.group(8) == null ? null : ZoneOffset.of(m.group(8));
    return new DateText(Form.PLAIN, number(m, 1), number(m, 2), number(m, 3), clock, SECOND, zone);
  }

  private static int number(Matcher m, int group) {
    return m.start(group) < 0 ? 0 : Integer.parseInt(m.group(group));
  }

  private static long clock(int hour, int minute, int second, @Nullable String fraction) {
    boolean midnight = hour == 24 && minute == 0 && second == 0;
    if ((hour | minute | second) < 0 || (hour > 23 && !midnight) || minute > 59 || second > 60) {
      throw new DateTimeException("not a time of day");
    }
    long nanos = fraction == null ? 0 : Long.parseLong(fraction + "00000000", 0, 9, 10);
    return ((hour * 60L + minute) * 60 + second) * SECOND + nanos;
  }

  private static @Nullable DateText spelled(String cell) {
    String bare = Numbers.narrow(cell).replaceFirst("^\\[(.*)]$", "$1");
    String text = REMARK.matcher(bare).replaceFirst("");
    Matcher m = CLOCK.matcher(text);
    if (!m.find()) {
      return date(text, 0, DAY, null);
    }
    int hour = number(m, 1);
    if (m.group(5) != null) {
      hour = hour > 12 ? -1 : hour % 12 + (m.group(5).equalsIgnoreCase("p") ? 12 : 0);
    }
    long clock = clock(hour, number(m, 2), number(m, 3), m.group(4));
    ZoneId zone = null;
    if (m.group(6) != null) {
      zone = ZoneOffset.of(m.group(6).replaceFirst("^([+-])(\\d:)", "$10$2"));
    } else if (m.group(7) != null) {
      zone = ZoneOffset.ofHours(HOURS.getOrDefault(m.group(7).toUpperCase(Locale.ROOT), 0));
    }
    String date = text.substring(0, m.start()) + " " + text.substring(m.end());
    return date(date, clock, m.group(3) != null ? SECOND : 60 * SECOND, zone);
  }

  private static @Nullable DateText date(
      String text, long clock, long tick, @Nullable ZoneId zone) {
    Matcher m = NUMERIC.matcher(text.replace(',', ' ').strip());
    if (!m.matches()) {
      return withMonthName(text, clock, tick, zone);
    }
    int first = number(m, 1);
    int second = number(m, 3);

    int year = year(m.group(4));
    if (m.group(1).length() == 4) {
      return new DateText(Form.PLAIN, first, second, number(m, 4), clock, tick, zone);
    } else if (year < 0 || first > 31) {
      return null;
    } else if (m.group(2).equals(".")) {
      return new DateText(Form.PLAIN, year, second, first, clock, tick, zone);
    }
    boolean padded = m.group().length() == 8 && m.group(4).length() == 2;
    Form form = padded && second <= 12 && number(m, 4) <= 31 ? Form.ANY : Form.EITHER;
    return new DateText(form, year, first, second, clock, tick, zone);
  }

  private static @Nullable DateText withMonthName(
      String text, long clock, long tick, @Nullable ZoneId zone) {
    List<String> numbers = new ArrayList<>();
    int month = 0;
    for (String word : text.toUpperCase(Locale.ROOT).split("[-/.,@ ]+", -1)) {
      if (word.matches("\\d{1,4}(ST|ND|RD|TH)?")) {
        numbers.add(word.replaceAll("\\D", ""));
      } else if (month == 0 && index(Month.values(), word) >= 0) {
        month = index(Month.values(), word) + 1;
      } else if (!word.isEmpty() && !word.equals("AT") && index(DayOfWeek.values(), word) < 0) {
        return null;
      }
    }
    boolean yearless = numbers.size() == 1 && numbers.get(0).length() <= 2 && tick != DAY;
    if (month == 0 || !(yearless || numbers.size() == 2)) {
      return null;
    }
    int yearAt = yearless || numbers.get(0).length() == 4 ? 0 : 1;
    int day = Integer.parseInt(numbers.get(yearless ? 0 : 1 - yearAt));
    Form form = yearless ? Form.YEARLESS : Form.PLAIN;
    return new DateText(form, year(numbers.get(yearAt)), month, day, clock, tick, zone);
  }

  private static int index(Enum<?>[] names, String word) {
    return Arrays.stream(names)
        .map(n -> word.length() >= 3 && n.name().startsWith(word))
        .toList()
        .indexOf(true);
  }

  /** Parses a year. Two digits mean 1970 to 2069, and one or three digits give -1. */
  private static int year(String digits) {
    int year = Integer.parseInt(digits);
    return digits.length() == 4 ? year : digits.length() == 2 ? 1970 + (year + 30) % 100 : -1;
  }
}
