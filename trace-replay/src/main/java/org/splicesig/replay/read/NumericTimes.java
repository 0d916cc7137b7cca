package org.splicesig.replay.read;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.TraceException;

/**
 * Parses numeric times: since 1970, since a start, or a spreadsheet's day numbers. If the unit was
 * guessed from the size of the first values, a later value of another size is a bad row.
 */
final class NumericTimes implements TimeParser {
  private static final String EXCEL = "excel";
  private static final BigDecimal EXCEL_1970 =
      BigDecimal.valueOf(-LocalDate.of(1899, 12, 30).toEpochDay());

  private final Numbers numbers;
  private final Unit unit;
  private final boolean excel;
  private final boolean guessed;
  private final boolean dated;
  private final boolean fullExponents;
  private final DateResolver dates;
  private boolean fractional;

  static boolean reads(@Nullable String format) {
    return format != null && (format.equalsIgnoreCase(EXCEL) || unit(format) != null);
  }

  private static @Nullable Unit unit(String format) {
    return Unit.named(format.toLowerCase(Locale.ROOT).replaceFirst("^(epoch|unix|relative).", ""));
  }

  NumericTimes(
      String name, List<String> cells, ReadSettings settings, DateResolver dates, boolean relative)
      throws TraceException {
    this.dates = dates;
    String format = settings.timeFormat;
    numbers = Numbers.of(cells, settings.decimalMark, false);
    List<BigDecimal> values =
        cells.stream().map(numbers::parse).filter(Objects::nonNull).sorted().toList();
    double median = values.isEmpty() ? 0 : values.get(values.size() / 2).doubleValue();
    excel = EXCEL.equalsIgnoreCase(format);
    Unit named = format == null ? Unit.named(ColumnNames.lastWord(name)) : unit(format);
    Unit stated = excel ? Unit.DAYS : named;
    Unit epoch = Unit.ofEpoch(median);
    guessed = stated == null;
    unit = stated != null ? stated : epoch != null ? epoch : Unit.SECONDS;
    dated = excel || Unit.isEpoch(median * unit.nanos);
    fullExponents = cells.stream().anyMatch(cell -> cell.matches("\\d[.,]\\d{7,}[eE].*"));
    boolean days = !relative && !values.isEmpty() && looksLikeDays(name, values);
    if (guessed && !dated && (days || median >= Unit.FIRST_EPOCH)) {
      String cell = cells.get(0);
      String date = "yyyyMMddHHmmss".substring(0, Math.min(14, cell.length()));
      boolean spelled = cell.matches("(19|20)\\d{6}(\\d{4}|\\d{6})?");
      Stream<String> formats = Stream.of("seconds", spelled ? date : days ? EXCEL : "millis");
      throw TraceWording.ask(
          "times such as " + TraceWording.quote(cell) + " could be seconds, dates or another unit",
          formats.map(choice -> "--time-format " + choice));
    }
  }

  /** Recognises 20240131, and a spreadsheet's day numbers from 1982 to 2064. */
  private static boolean looksLikeDays(String name, List<BigDecimal> sorted) {
    double last = sorted.get(sorted.size() - 1).doubleValue();
    String date = "(19|20)\\d\\d(0[1-9]|1[0-2])[0-3]\\d";
    return (sorted.get(0).doubleValue() > 30_000 && last < 60_000)
        ? ColumnNames.plain(name).contains("date") || sorted.stream().anyMatch(n -> n.scale() > 0)
        : sorted.stream().allMatch(n -> n.toString().matches(date));
  }

  @Override
  public long parse(String cell) throws BadRowException {
    long nanos;
    try {
      nanos = nanos(cell);
      fractional = fractional || nanos % unit.nanos != 0;
      if (excel) {
        LocalDate day = LocalDate.ofEpochDay(Math.floorDiv(nanos, unit.nanos));
        return dates.nanos(day, Math.floorMod(nanos, unit.nanos), null);
      }
    } catch (ArithmeticException e) {
      throw unlike(cell);
    }
    double seconds = Math.abs((double) nanos) / Unit.SECONDS.nanos;
    if (guessed && (dated ? !Unit.isEpoch((double) nanos) : seconds >= Unit.FIRST_EPOCH)) {
      throw unlike(cell);
    }
    return nanos;
  }

  private long nanos(String cell) throws BadRowException {
    BigDecimal value = numbers.parse(cell);
    if (value == null) {
      throw new BadRowException(
          "the time " + TraceWording.quote(cell) + " is not a number like the others",
          Numbers.looksLike(cell) ? "Give --decimal-mark" : "Correct the row");
    }
    // Take 1.7E9 as rounded, unless the column has times with all digits, such as 1.700000001E9.
    if (dated && !excel && !fullExponents && value.scale() < 0 && value.precision() <= 7) {
      throw new BadRowException(
          "the time " + TraceWording.quote(cell) + " has lost its last digits, as in a spreadsheet",
          "Export the trace again with that column as whole numbers");
    }
    BigDecimal nanos =
        (excel ? value.subtract(EXCEL_1970) : value).multiply(BigDecimal.valueOf(unit.nanos));
    // A fraction of a day is not exact, and a spreadsheet keeps only milliseconds.
    return nanos.setScale(excel ? -6 : 0, RoundingMode.HALF_EVEN).longValueExact();
  }

  private BadRowException unlike(String cell) {
    return new BadRowException(
        "the time " + TraceWording.quote(cell) + " is out of range for " + counted(),
        "Correct the row, or state the unit with --time-format");
  }

  @Override
  public boolean isDated() {
    return dated;
  }

  @Override
  public long tick() {
    return fractional ? Unit.SECONDS.nanos : Math.max(unit.nanos, Unit.SECONDS.nanos);
  }

  @Override
  public String describe() {
    return (excel ? "a spreadsheet's day numbers" : counted())
        + (numbers.hasComma() ? ", with decimal commas" : "")
        + (guessed && !dated ? "; --time-format changes the unit" : "");
  }

  private String counted() {
    return unit.word() + (dated ? " since 1970" : " from a start");
  }
}
