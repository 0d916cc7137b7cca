package org.splicesig.replay.read;

import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.Year;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.DateOrder;
import org.splicesig.replay.trace.TraceException;

/**
 * Turns dates into times, supplying a missing zone and the order of day and month, as in 1/2/2010.
 * The first date that can be read only one way settles the order, and may come many rows later.
 */
final class DateResolver {
  private static final String ORDERS = "Give --date-order dmy or --date-order mdy";

  private final @Nullable ZoneId zone;
  private final boolean orderGiven;
  @Nullable DateOrder order;
  private @Nullable String settledBy;
  private @Nullable String doubtful;
  private boolean yearIsLast;
  private boolean zoned;
  private boolean zoneless;
  private boolean clockChanged;
  private long ifDayFirst;
  private boolean twoWays;
  private @Nullable Integer year;
  private int lastMonth;

  DateResolver(ReadSettings settings) {
    zone = settings.zone;
    order = settings.dateOrder;
    orderGiven = order != null;
    year = settings.year;
  }

  /** Returns a date in nanoseconds since 1970. Until the order is known, the month is first. */
  long nanos(DateText date, String cell) throws BadRowException, TraceException {
    int first = date.month();
    int second = date.day();
    if (date.form() == DateText.Form.PLAIN) {
      return nanos(date, first, second);
    } else if (date.form() == DateText.Form.YEARLESS) {
      if (year == null) {
        String remedy = "Give the first row's, such as --year " + Year.now(ZoneOffset.UTC);
        throw new TraceException("the date " + TraceWording.quote(cell) + " has no year", remedy);
      }
      year += lastMonth == 0 ? 0 : (lastMonth - first) / 9; // January after December is next year.
      lastMonth = first;
      return nanos(LocalDate.of(year, first, second), date.clock(), date.zone());
    }
    yearIsLast |= date.form() == DateText.Form.EITHER;
    if (!yearIsLast && !orderGiven) {
      String cause = " may start with its day or month, or with its year (see --time-format)";
      throw new TraceException("the date " + TraceWording.quote(cell) + cause, ORDERS);
    }
    DateOrder shown = first > 12 ? DateOrder.DMY : second > 12 ? DateOrder.MDY : null;
    DateOrder used = order == null ? shown : order;
    if (shown != null && shown != used) {
      throw new BadRowException(TraceWording.quote(cell) + " is not " + describeOrder());
    }
    long nanos = used == DateOrder.DMY ? nanos(date, second, first) : nanos(date, first, second);
    if (order == null && used != null) {
      order = used;
      settledBy = cell;
    } else if (order == null && first != second) {
      ifDayFirst = nanos(date, second, first);
      twoWays = true;
      doubtful = doubtful == null ? cell : doubtful;
    }
    return nanos;
  }

  private long nanos(DateText date, int month, int day) {
    return nanos(LocalDate.of(date.year(), month, day), date.clock(), date.zone());
  }

  long nanos(LocalDate date, long clock, @Nullable ZoneId written) {
    zoned |= written != null;
    zoneless |= written == null;
    ZoneId where = written != null ? written : zone != null ? zone : ZoneOffset.UTC;
    LocalDateTime local = date.atStartOfDay().plusNanos(clock);
    ZoneOffset offset = where instanceof ZoneOffset o ? o : where.getRules().getOffset(local);
    clockChanged |= !where.equals(offset) && where.getRules().getTransition(local) != null;
    long midnight = date.toEpochDay() * 86_400 - offset.getTotalSeconds();
    return Math.addExact(Math.multiplyExact(midnight, Unit.SECONDS.nanos), clock);
  }

  /** Returns the last date parsed, read day first, or {@code nanos} if it was unambiguous. */
  long takeDayFirst(long nanos) {
    boolean differs = twoWays;
    twoWays = false;
    return differs ? ifDayFirst : nanos;
  }

  TraceException unsettled() {
    String dates = "dates such as " + TraceWording.quote("" + doubtful);
    return new TraceException(dates + " may have the day or the month first", ORDERS);
  }

  private String describeOrder() {
    return (order == DateOrder.DMY ? "day first" : "month first")
        + (settledBy == null ? "" : ", as " + TraceWording.quote(settledBy) + " is");
  }

  List<String> facts() {
    List<String> facts = new ArrayList<>();
    if (order != null) {
      facts.add("dates: " + describeOrder());
    }
    if (zoneless) {
      String which = zoned ? "some times have none, and are" : "none written,";
      String where = zone == null ? "UTC; --zone changes it" : zone.getId();
      String change = clockChanged ? "; times within a clock change take the offset before it" : "";
      facts.add("zone: " + which + " taken as " + where + change);
    }
    return facts;
  }
}
