package org.splicesig;

import java.io.Serializable;
import java.util.List;
import java.util.function.Function;

/**
 * Adjacent messages of a list, counted from 0.
 *
 * @param from the index of the first
 * @param to the index after the last
 */
public record MessageRange(int from, int to) implements Serializable {
  /** Returns the number of messages. */
  public int size() {
    return to - from;
  }

  /** Returns which of some parts, whose ranges follow each other, has the message at an index. */
  static <T> int find(List<T> parts, Function<T, MessageRange> range, int index) {
    int low = 0;
    for (int high = parts.size() - 1; low < high; ) {
      int middle = (low + high) >>> 1;
      if (range.apply(parts.get(middle)).to <= index) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Returns words such as {@code messages 0 to 15}, which name the first and the last. */
  @Override
  public String toString() {
    return switch (size()) {
      case 0 -> "no messages";
      case 1 -> "message " + from;
      default -> "messages " + from + " to " + (to - 1);
    };
  }
}
