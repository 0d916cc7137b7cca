package org.splicesig.replay.read;

import static org.splicesig.replay.trace.Column.RECIPIENT;
import static org.splicesig.replay.trace.Column.SENDER;

import java.util.List;
import java.util.Map;
import org.splicesig.replay.trace.Column;
import org.splicesig.replay.trace.TraceException;

/** Looks for people in the {@code rest} of the columns, whose names say nothing. */
record UnnamedColumns(Sample sample, List<SampledColumn> rest) {
  /** With no header, one column is the sender, and two may be an edge list. */
  Map<Column, List<SampledColumn>> byPlace() throws TraceException {
    List<SampledColumn> people = rest.stream().filter(SampledColumn::mayHoldPeople).toList();
    if (rest.size() < 2 && people.equals(rest)) {
      return Map.of(SENDER, people);
    }
    if (rest.size() == 2 && people.equals(rest)) {
      // The second column could hold rooms or sizes. Recipients differ in that they also send.
      SampledColumn second = rest.get(1);
      boolean timeIsLast = second.index == 1 && second.shape == rest.get(0).shape;
      boolean rooms = second.cells.stream().anyMatch(id -> id.matches("[#!].*"));
      if (!rooms && (timeIsLast || second.sharesIdsWith(rest.get(0)))) {
        return Map.of(SENDER, rest.subList(0, 1), RECIPIENT, rest.subList(1, 2));
      }
    }
    throw sample.ask(SENDER, people);
  }

  /** Stops if values look like senders or, if the senders are known, like their recipients. */
  void refusePeople(List<SampledColumn> senders) throws TraceException {
    List<SampledColumn> found = rest.stream().filter(c -> holdsPeople(c, senders)).toList();
    if (!found.isEmpty()) {
      throw sample.ask(senders.isEmpty() ? SENDER : RECIPIENT, found);
    }
  }

  /** Senders vary, and recur or are addresses. Numbers recur by chance, except in an edge list. */
  private boolean holdsPeople(SampledColumn c, List<SampledColumn> senders) {
    boolean text = c.shape == CellShape.TEXT;
    if (!(text || sample.table.width == 3) || !c.mayHoldPeople() || c.name.contains("[]")) {
      return false;
    }
    boolean recur = c.distinct < c.cells.size() || c.cells.get(0).contains("@");
    return senders.isEmpty()
        ? c.distinct > 1 && (text ? recur : rest.stream().anyMatch(c::sharesIdsWith))
        : c.filledShare >= 0.9 && c.sharesIdsWith(senders.get(0));
  }
}
