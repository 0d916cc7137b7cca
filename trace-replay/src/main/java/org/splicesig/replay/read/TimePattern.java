package org.splicesig.replay.read;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeFormatterBuilder;
import java.time.format.ResolverStyle;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.time.temporal.TemporalQueries;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.TraceException;

/** A pattern for times that the user gave, in Java's letters or strftime's. */
final class TimePattern {
  /** Bounds the JDK's recursion on a pattern's nested optional parts. */
  private static final int MAX_LENGTH = 200;

  private static final Pattern STRFTIME = Pattern.compile("(?s)\\.%f|%(.)|[^%]");
  private static final String STRFTIME_LETTERS = "YymbBdjaAHIMSpzZFT";
  private static final String JAVA_LETTERS =
      "yyyy yy MM MMM MMMM dd DDD EEE EEEE HH hh mm ss a [XXX][XX] z yyyy-MM-dd HH:mm:ss";

  final String text;
  final boolean dated;
  private final DateTimeFormatter formatter;
  private final Unit tick;

  /** Returns null if the format is not a pattern. */
  static @Nullable TimePattern of(@Nullable String format) throws TraceException {
    if (format == null || NumericTimes.reads(format) || format.matches("(?i)iso(-?8601)?")) {
      return null;
    }
    try {
      return new TimePattern(format);
    } catch (RuntimeException e) {
      // The JDK throws undocumented exceptions for some patterns, such as adjacent padded numbers.
      String why = e instanceof IllegalArgumentException ? e.getMessage() : "Java refuses it";
      throw new TraceException(
          "--time-format " + TraceWording.quote(format) + " cannot be used: " + why,
          "Give seconds, millis, micros, nanos, excel, iso, or such as 'dd/MM/yyyy HH:mm:ss'.");
    }
  }

  private TimePattern(String text) {
    this.text = text;
    require(text.length() <= MAX_LENGTH, "it is longer than " + MAX_LENGTH + " characters");
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    String used =
        text.contains("%") ? appendStrftime(builder, text) : text.replaceAll("'[^']*'", "");
    builder.appendPattern(text.contains("%") ? "" : text);
    if (used.contains("y")) {
      builder.parseDefaulting(ChronoField.ERA, 1);
    }
    dated = used.contains("y") || used.contains("u");
    require(!used.contains("h") || used.contains("a"), "'h' needs AM or PM; 'H' counts to 23");
    boolean whole = used.matches(".*[MLdD].*") == dated && !used.contains("Y");
    require(whole, "a date needs a year (yyyy), month (MM) and day (dd)");
    Unit coarse = used.matches(".*[HhKk].*") ? Unit.HOURS : Unit.DAYS;
    tick = used.contains("s") ? Unit.SECONDS : used.contains("m") ? Unit.MINUTES : coarse;
    formatter = builder.toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT);
  }

  private static void require(boolean condition, String otherwise) {
    if (!condition) {
      throw new IllegalArgumentException(otherwise);
    }
  }

  private static String appendStrftime(DateTimeFormatterBuilder builder, String text) {
    StringBuilder used = new StringBuilder();
    for (Matcher part = STRFTIME.matcher(text); part.find(); ) {
      if (part.group(1) != null) {
        require(STRFTIME_LETTERS.contains(part.group(1)), part.group() + " is not known");
        String java = JAVA_LETTERS.split(" ", -1)[STRFTIME_LETTERS.indexOf(part.group(1))];
        boolean lenient = java.length() == 2 && !java.equals("yy"); // strptime takes 1 for 01.
        (lenient ? builder.parseLenient() : builder.parseStrict()).appendPattern(java);
        used.append(java);
      } else if (part.group().equals(".%f")) {
        builder.appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true);
      } else {
        builder.appendLiteral(part.group());
      }
    }
    return used.toString();
  }

  /** Returns null if the text does not match. */
  @Nullable DateText parse(String cell) {
    try {
      TemporalAccessor parsed = formatter.parse(cell);
      long clock = tick == Unit.DAYS ? 0 : LocalTime.from(parsed).toNanoOfDay();
      LocalDate day = dated ? LocalDate.from(parsed) : LocalDate.EPOCH;
      ZoneId zone = parsed.query(TemporalQueries.zone());
      int month = day.getMonthValue();
      return new DateText(
          DateText.Form.PLAIN, day.getYear(), month, day.getDayOfMonth(), clock, tick.nanos, zone);
    } catch (DateTimeException e) {
      return null;
    }
  }
}
