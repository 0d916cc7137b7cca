package org.splicesig.replay.read;

import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.TraceException;

/**
 * Parses numeric times: since 1970, since a start, or a spreadsheet's day numbers. If the unit was
 * guessed from the size of the first values, a later value of another size is a bad row.
 */
final class NumericTimes implements TimeParser {
  private static final String EXCEL = "excel";
  private static final String UNITS =
      "--time-format seconds, millis, micros, nanos, excel or a pattern such as yyyyMMddHHmmss";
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
    return Unit.named(
        format.toLowerCase(Locale.ROOT).replaceFirst("^(epoch|unix|relative)[-_]", ""));
  }

  NumericTimes(
      String name,
      List<String> cells,
      ReadSettings settings,
      DateResolver dates,
      boolean knownRelative)
      throws TraceException {
    this.dates = dates;
    String format = settings.timeFormat;
    numbers = Numbers.of(cells, settings.decimalMark, false);
    List<BigDecimal> values =
        cells.stream().map(numbers::parse).filter(Objects::nonNull).sorted().toList();
    double median = values.isEmpty() ? 0 : values.get(values.size() / 2).doubleValue();
    excel = EXCEL.equalsIgnoreCase(format);
    Unit stated = excel ? Unit.DAYS : format != null ? unit(format) : ColumnNames.unit(name);
    Unit epoch = Unit.ofEpoch(median);
    guessed = stated == null;
    unit = stated != null ? stated : epoch != null ? epoch : Unit.SECONDS;
    dated = excel || Unit.isEpoch(median * unit.nanos);
    fullExponents = cells.stream().anyMatch(cell -> cell.matches("\\d[.,]\\d{7,}[eE].*"));
    if (values.isEmpty()) {
      return;
    }
    String example = TraceWording.quote(cells.get(0));
    boolean doubtful =
        median >= Unit.FIRST_EPOCH || (!knownRelative && looksLikeDays(name, values));
    if (guessed && !dated && doubtful) {
      throw new TraceException(
          "times such as " + example + " could be seconds, dates or another unit",
          "Say which with " + UNITS + ".");
    }
  }

  /** Recognises 20240131, and a spreadsheet's day numbers from 1982 to 2064. */
  private static boolean looksLikeDays(String name, List<BigDecimal> sorted) {
    boolean serial =
        sorted.get(0).doubleValue() > 30_000
            && sorted.get(sorted.size() - 1).doubleValue() < 60_000;
    return serial
        ? ColumnNames.plain(name).contains("date") || sorted.stream().anyMatch(n -> n.scale() > 0)
        : sorted.stream()
            .allMatch(n -> n.toString().matches("(19|20)\\d\\d(0[1-9]|1[0-2])[0-3]\\d"));
  }

  @Override
  public long parse(String cell) throws BadRowException {
    long nanos;
    try {
      nanos = excel ? -1 : plain(cell);
      nanos = nanos < 0 ? spelled(cell) : nanos;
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

  /** The fast path: parses digits with an optional fraction, and returns -1 for anything else. */
  private long plain(String cell) {
    int mark = cell.indexOf(numbers.mark());
    long whole = Numbers.digits(cell, 0, mark < 0 ? cell.length() : mark);
    if (whole < 0 || mark < 0) {
      return whole < 0 ? -1 : Math.multiplyExact(whole, unit.nanos);
    }
    long fraction = Numbers.digits(cell, mark + 1, cell.length());
    long step = unit.nanos;
    for (int i = mark + 1; i < cell.length(); i++, step /= 10) {
      if (fraction < 0 || step % 10 != 0) {
        return -1;
      }
    }
    return fraction < 0
        ? -1
        : Math.addExact(Math.multiplyExact(whole, unit.nanos), fraction * step);
  }

  private long spelled(String cell) throws BadRowException {
    // Nanoseconds since 1970 have 19 digits, and the fast path takes at most 18.
    boolean longDigits =
        cell.length() == 19 && Numbers.digits(cell, 1, 19) >= 0 && cell.charAt(0) == '1';
    BigDecimal value = longDigits ? new BigDecimal(cell) : numbers.parse(cell);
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
        + (numbers.mark() == ',' ? ", with decimal commas" : "")
        + (guessed && !dated ? "; --time-format changes the unit" : "");
  }

  private String counted() {
    return unit.word() + (dated ? " since 1970" : " from a start");
  }
}
