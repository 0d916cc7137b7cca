package org.splicesig.replay.read;

import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;

/** What a cell looks like. */
enum CellShape {
  EMPTY,
  NUMBER,
  DATE,
  CLOCK,
  DATE_AND_CLOCK,
  TEXT;

  /** No number or time is longer than this, so longer cells skip the regular expressions. */
  static final int MAX_CHARS = 80;

  static CellShape of(String cell) {
    if (cell.isEmpty()) {
      return EMPTY;
    }
    if (Numbers.looksLike(cell)) {
      return NUMBER;
    }
    DateText date = DateText.parse(cell);
    if (date != null) {
      return date.tick() == DateText.DAY ? DATE : DATE_AND_CLOCK;
    }
    return DateText.isClock(cell) ? CLOCK : TEXT;
  }

  static CellShape commonest(List<CellShape> shapes) {
    Map<CellShape, Integer> counts = new EnumMap<>(CellShape.class);
    shapes.forEach(shape -> counts.merge(shape, 1, Integer::sum));
    counts.put(EMPTY, 0);
    return Collections.max(counts.entrySet(), Map.Entry.comparingByValue()).getKey();
  }

  boolean mayBeTime() {
    return this != EMPTY && this != TEXT;
  }

  boolean isDated() {
    return this == DATE || this == DATE_AND_CLOCK;
  }
}
