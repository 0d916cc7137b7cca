package org.splicesig.replay.read;

import java.time.DateTimeException;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.TraceException;

/** Times that are written in the user's pattern, or as mail, logs and spreadsheets write dates. */
final class DatedTimes implements TimeParser {
  private final DateResolver dates;
  private final @Nullable TimePattern pattern;
  private long tick = DateText.DAY;

  DatedTimes(DateResolver dates, @Nullable TimePattern pattern) {
    this.dates = dates;
    this.pattern = pattern;
  }

  @Override
  public long parse(String cell) throws BadRowException, TraceException {
    DateText date = pattern == null ? DateText.parse(cell) : pattern.parse(cell);
    if (date == null) {
      String form = pattern == null ? "in a known form" : describe();
      String cause = "the time " + TraceWording.quote(cell) + " is not a date " + form;
      throw new BadRowException(cause, "Correct the row, or give --time or --time-format");
    }
    try {
      long nanos = isDated() ? dates.nanos(date, cell) : date.clock();
      tick = Math.min(tick, date.tick());
      return nanos;
    } catch (DateTimeException | ArithmeticException e) {
      throw new BadRowException(TraceWording.quote(cell) + " is not a real date from 1678 to 2261");
    }
  }

  @Override
  public boolean isDated() {
    return pattern == null || pattern.dated;
  }

  @Override
  public long tick() {
    return tick;
  }

  @Override
  public String describe() {
    String usual = tick == DateText.DAY ? "dates with no time of day" : "dates and times";
    return pattern == null ? usual : "in the form " + TraceWording.quote(pattern.text);
  }
}
