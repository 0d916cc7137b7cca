package org.splicesig.replay.read;

import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A row's trimmed cells, or the reason why it could not be parsed. */
final class Row {
  /** Separates the values of a cell that has several. */
  static final char NEXT_VALUE = '\n';

  final long line;
  final @Nullable String fault;
  private final @Nullable String[] cells;

  Row(long line, @Nullable String[] cells) {
    this.line = line;
    this.cells = cells;
    this.fault = null;
  }

  Row(long line, String fault) {
    this.line = line;
    this.cells = new String[0];
    this.fault = fault;
  }

  /** Returns a cell, or "" if there is no such column. */
  String cell(int column) {
    String cell = column >= 0 && column < cells.length ? cells[column] : null;
    return cell == null ? "" : cell;
  }

  int width() {
    return cells.length;
  }

  /** Returns the width without any empty cells at the end. */
  int filledWidth() {
    int width = cells.length;
    while (width > 0 && cell(width - 1).isEmpty()) {
      width--;
    }
    return width;
  }

  List<String> cells() {
    return IntStream.range(0, cells.length).mapToObj(this::cell).toList();
  }
}
