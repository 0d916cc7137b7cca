package org.splicesig.replay.read;

import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One input, in any format, as rows of cells. */
interface RowSource {
  /** Returns the next row, or null at the end. */
  @Nullable Row next() throws IOException;

  /** Returns the column names, or none if there is no header. For JSON, each row may add more. */
  List<String> names();

  /** Returns how many cells each row must have, or 0 for JSON, whose records name their fields. */
  default int width() {
    return 0;
  }

  /** Describes the format, once it has been read. */
  String format();
}
