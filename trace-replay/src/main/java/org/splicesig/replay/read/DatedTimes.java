package org.splicesig.replay.read;

import java.time.DateTimeException;

/** Times that are written as dates, in ISO 8601 or as mail, logs and spreadsheets do. */
final class DatedTimes implements TimeParser {
  private final DateResolver dates;
  private long tick = DateText.DAY;

  DatedTimes(DateResolver dates) {
    this.dates = dates;
  }

  @Override
  public long parse(String cell) throws BadRowException {
    DateText date = DateText.parse(cell);
    if (date == null) {
      throw new BadRowException(
          "the time " + TraceWording.quote(cell) + " is not a date in a known form",
          "Correct the row, or give --time or --time-format");
    }
    try {
      long nanos = dates.nanos(date, cell);
      tick = Math.min(tick, date.tick());
      return nanos;
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadRowException(
          "the time " + TraceWording.quote(cell) + " is not a real date from 1678 to 2261");
    }
  }

  @Override
  public boolean isDated() {
    return true;
  }

  @Override
  public long tick() {
    return tick;
  }

  @Override
  public String describe() {
    return tick == DateText.DAY ? "dates with no time of day" : "dates and times";
  }
}
