package org.splicesig.replay.read;

/** What a cell looks like, in order of how much it says about a time. */
enum CellShape {
  EMPTY,
  TEXT,
  NUMBER,
  CLOCK,
  DATE,
  DATE_AND_CLOCK,
  /** A date and time with a zone, or a Unix time. */
  INSTANT;

  /** No number or time is longer than this, so longer cells skip the regular expressions. */
  static final int MAX_CHARS = 80;

  static CellShape of(String cell) {
    if (cell.isEmpty() || Numbers.looksLike(cell)) {
      return cell.isEmpty() ? EMPTY : NUMBER;
    }
    DateText date = DateText.parse(cell);
    if (date == null) {
      return DateText.isClock(cell) ? CLOCK : TEXT;
    }
    return date.zone() != null ? INSTANT : date.clock() == 0 ? DATE : DATE_AND_CLOCK;
  }

  boolean atLeast(CellShape other) {
    return compareTo(other) >= 0;
  }
}
