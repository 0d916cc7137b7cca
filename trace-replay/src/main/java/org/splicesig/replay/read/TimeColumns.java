package org.splicesig.replay.read;

import static org.splicesig.replay.trace.Column.TIME;

import java.util.List;
import java.util.function.Predicate;
import org.splicesig.replay.read.ColumnNames.Fit;
import org.splicesig.replay.trace.TraceException;

/** Finds the time among the {@code free} columns: one column, or a date and a time of day. */
record TimeColumns(Sample sample, List<SampledColumn> free) {
  /** Words that end the name of something that may look like a time, but is none. */
  private static final String NOT_A_TIME = "id|duration|elapsed|latency|length|taken";

  List<SampledColumn> find() throws TraceException {
    List<SampledColumn> all = where(this::fits);
    all = all.isEmpty() && !sample.isHeaded() ? where(this::countsFromAStart) : all;
    List<SampledColumn> left = Candidate.unbeaten(all.stream().map(this::candidate).toList());
    if (left.size() != 1) {
      Predicate<SampledColumn> readable = c -> c.shape.atLeast(CellShape.NUMBER);
      throw sample.ask(TIME, where(readable.and(c -> left.isEmpty() || left.contains(c))));
    }
    return completed(left.get(0));
  }

  private boolean fits(SampledColumn column) {
    Fit fit = column.match(TIME, "").fit();
    if (fit == Fit.CERTAIN && !column.cells.isEmpty()) {
      return true; // Even if it cannot be read: no lesser column should stand in for it.
    }
    String last = ColumnNames.lastWord(column.name);
    if (column.filledShare < 0.5 || column.name.contains("[]") || last.matches(NOT_A_TIME)) {
      return false;
    }
    boolean suggested = fit != Fit.NONE || !sample.isHeaded();
    if (column.holdsUnixTimes()) {
      return suggested || last.matches("at|date|ts|.*time(stamp)?") || column.rises();
    }
    return column.shape == CellShape.NUMBER
        ? fit != Fit.NONE && column.allSteps(step -> step >= 0)
        : column.shape.atLeast(suggested ? CellShape.CLOCK : CellShape.DATE);
  }

  /** Returns whether nameless numbers are times, unlike row numbers or status codes. */
  private boolean countsFromAStart(SampledColumn column) {
    return where(c -> c.shape == CellShape.NUMBER).equals(List.of(column))
        ? free.size() == 1 || column.rises() || column.allSteps(step -> step > 0)
        : column.rises() && !column.allSteps(step -> step == 1);
  }

  private Candidate candidate(SampledColumn column) {
    List<SampledColumn> whole = withOtherHalves(column);
    ColumnNames.Match name = column.match(TIME, "");
    boolean unix = column.holdsUnixTimes();
    CellShape alone = unix ? CellShape.INSTANT : column.shape;
    CellShape shape = whole.size() > 1 ? CellShape.DATE_AND_CLOCK : alone;
    return new Candidate(whole, name, shape, unix && name.fit() == Fit.NONE);
  }

  List<SampledColumn> completed(SampledColumn column) throws TraceException {
    List<SampledColumn> whole = withOtherHalves(column);
    if (whole.size() > 2) {
      throw sample.ask(TIME, where(c -> whole.contains(c) && withOtherHalves(c).size() == 2));
    }
    return whole;
  }

  /** Adds to a date or time of day what could complete it, and puts the dates first. */
  private List<SampledColumn> withOtherHalves(SampledColumn column) {
    if (column.shape != CellShape.DATE && column.shape != CellShape.CLOCK) {
      return List.of(column);
    }
    CellShape missing = column.shape == CellShape.DATE ? CellShape.CLOCK : CellShape.DATE;
    Predicate<SampledColumn> any =
        c -> c.shape == missing && !ColumnNames.lastWord(c.name).matches(NOT_A_TIME);
    List<SampledColumn> named = where(any.and(c -> c.match(TIME, "").fit() != Fit.NONE));
    List<SampledColumn> beside = where(any.and(c -> Math.abs(c.index - column.index) == 1));
    List<SampledColumn> halves =
        named.size() == 1 ? named : beside.size() == 1 ? beside : where(any);
    return sample.columns(c -> c.equals(column) || halves.contains(c)).stream()
        .sorted((a, b) -> b.shape.compareTo(a.shape))
        .toList();
  }

  private List<SampledColumn> where(Predicate<SampledColumn> test) {
    return free.stream().filter(test).toList();
  }
}
