package org.splicesig.replay.read;

import java.util.List;

/** A row's trimmed cells, or the reason why it could not be parsed, which is otherwise "". */
record Row(long line, List<String> cells, String fault) {
  /** Separates the values of a cell that has several. */
  static final char NEXT_VALUE = '\n';

  static Row broken(long line, String fault) {
    return new Row(line, List.of(), fault);
  }

  boolean isBroken() {
    return !fault.isEmpty();
  }

  /** Returns a cell, or "" if there is no such column. */
  String cell(int column) {
    return column >= 0 && column < cells.size() ? cells.get(column) : "";
  }

  /** Returns the width without any empty cells at the end. */
  int filledWidth() {
    int width = cells.size();
    while (width > 0 && cell(width - 1).isEmpty()) {
      width--;
    }
    return width;
  }
}
