package org.splicesig.replay.read;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One input, in any format, as rows of cells. */
abstract class RowSource {
  /** The column names, or none if there is no header. Each record may add more. */
  List<String> names = List.of();

  /** How many cells each row must have, or 0 if records name their fields. */
  int width;

  /** Returns the next row, or null at the end. */
  abstract @Nullable Row next() throws IOException;

  /** Describes the format, once it has been read. */
  abstract String format();
}
