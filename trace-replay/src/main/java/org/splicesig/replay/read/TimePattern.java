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
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.TraceException;

/** Times in a pattern that the user gave, in Java's letters or strftime's. */
final class TimePattern implements TimeParser {
  /** Bounds the JDK's recursion on a pattern's nested optional parts. */
  private static final int MAX_LENGTH = 200;

  private static final Pattern STRFTIME = Pattern.compile("(?s)\\.%f|%.|[^%]");
  private static final Map<String, String> LETTERS =
      Map.ofEntries(
          Map.entry("%Y", "yyyy"),
          Map.entry("%y", "yy"),
          Map.entry("%m", "MM"),
          Map.entry("%b", "MMM"),
          Map.entry("%B", "MMMM"),
          Map.entry("%d", "dd"),
          Map.entry("%j", "DDD"),
          Map.entry("%a", "EEE"),
          Map.entry("%A", "EEEE"),
          Map.entry("%H", "HH"),
          Map.entry("%I", "hh"),
          Map.entry("%M", "mm"),
          Map.entry("%S", "ss"),
          Map.entry("%p", "a"),
          Map.entry("%z", "[XXX][XX]"),
          Map.entry("%Z", "z"),
          Map.entry("%F", "yyyy-MM-dd"),
          Map.entry("%T", "HH:mm:ss"));

  private final String text;
  private final DateTimeFormatter formatter;
  private final DateResolver dates;
  private final String letters;
  private final boolean hasClock;

  /** Returns null if the format is not a pattern. */
  static @Nullable TimePattern of(@Nullable String format, DateResolver dates)
      throws TraceException {
    if (format == null || NumericTimes.reads(format) || format.matches("(?i)iso(-?8601)?")) {
      return null;
    }
    try {
      return new TimePattern(format, dates);
    } catch (IllegalArgumentException e) {
      throw new TraceException(
          "--time-format " + TraceWording.quote(format) + " cannot be used: " + e.getMessage(),
          "Give seconds, millis, micros, nanos, excel, iso, or such as 'dd/MM/yyyy HH:mm:ss'.");
    }
  }

  private TimePattern(String text, DateResolver dates) {
    this.text = text;
    this.dates = dates;
    DateTimeFormatterBuilder builder = new DateTimeFormatterBuilder().parseCaseInsensitive();
    if (text.length() > MAX_LENGTH) {
      throw new IllegalArgumentException("it is longer than " + MAX_LENGTH + " characters");
    }
    if (text.contains("%")) {
      letters = appendStrftime(builder, text);
    } else {
      appendJava(builder, text);
      letters = text.replaceAll("'[^']*'", "");
    }
    if (letters.contains("y")) {
      builder.parseDefaulting(ChronoField.ERA, 1);
    }
    if (letters.contains("h") && !letters.contains("a")) {
      throw new IllegalArgumentException("'h' needs AM or PM; 'H' is the hour of the day");
    }
    if (letters.matches(".*[MLdD].*") != isDated() || letters.contains("Y")) {
      throw new IllegalArgumentException("a date needs a year (yyyy), month (MM) and day (dd)");
    }
    hasClock = letters.matches(".*[HhKkms].*");
    formatter = builder.toFormatter(Locale.US).withResolverStyle(ResolverStyle.STRICT);
  }

  private static void appendJava(DateTimeFormatterBuilder builder, String text) {
    try {
      builder.appendPattern(text);
    } catch (IllegalArgumentException e) {
      throw e;
    } catch (RuntimeException e) {
      // The JDK throws undocumented exceptions for some patterns, such as adjacent padded numbers.
      throw new IllegalArgumentException("Java cannot put its fields together", e);
    }
  }

  private static String appendStrftime(DateTimeFormatterBuilder builder, String text) {
    StringBuilder used = new StringBuilder();
    for (Matcher part = STRFTIME.matcher(text); part.find(); ) {
      String java = LETTERS.get(part.group());
      if (java != null) {
        // Accept 1 for 01, as strptime does.
        (java.length() == 2 && !java.equals("yy") ? builder.parseLenient() : builder.parseStrict())
            .appendPattern(java);
        used.append(java);
      } else if (part.group().equals(".%f")) {
        builder.appendFraction(ChronoField.NANO_OF_SECOND, 0, 9, true);
      } else if (part.group().startsWith("%")) {
        throw new IllegalArgumentException(part.group() + " is not known");
      } else {
        builder.appendLiteral(part.group());
      }
    }
    return used.toString();
  }

  boolean matches(String cell) {
    try {
      return formatter.parse(cell) != null;
    } catch (DateTimeException e) {
      return false;
    }
  }

  @Override
  public long parse(String cell) throws BadRowException {
    try {
      TemporalAccessor parsed = formatter.parse(cell);
      LocalTime clock = hasClock ? LocalTime.from(parsed) : LocalTime.MIN;
      if (!isDated()) {
        return clock.toNanoOfDay();
      }
      ZoneId zone = parsed.query(TemporalQueries.zone());
      return dates.nanos(LocalDate.from(parsed), clock.toNanoOfDay(), zone);
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadRowException(
          "the time "
              + TraceWording.quote(cell)
              + " is not a date of the form "
              + TraceWording.quote(text),
          "Correct the row or --time-format");
    }
  }

  @Override
  public boolean isDated() {
    return letters.contains("y") || letters.contains("u");
  }

  @Override
  public long tick() {
    if (letters.contains("s") || letters.contains("m")) {
      return (letters.contains("s") ? Unit.SECONDS : Unit.MINUTES).nanos;
    }
    return (hasClock ? Unit.HOURS : Unit.DAYS).nanos;
  }

  @Override
  public String describe() {
    return "in the form " + TraceWording.quote(text);
  }
}
