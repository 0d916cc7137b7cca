package org.splicesig;

import java.util.List;
import java.util.Objects;

/**
 * The result for a valid bundle. It shows that each message was signed, but not that the list is
 * whole, in order or new.
 *
 * @param parts the bundle's parts, whose ranges cover the list in order
 */
public record VerifiedBundle(List<Part> parts) {
  /**
   * Messages that were signed in one batch.
   *
   * @param range their places in the list
   * @param verified who signed them, with which key, and when
   */
  public record Part(MessageRange range, Verified verified) {}

  /** Creates a result, with a copy of the list. */
  public VerifiedBundle {
    parts = List.copyOf(parts);
  }

  /** Returns the number of messages. */
  public int size() {
    return parts.isEmpty() ? 0 : parts.get(parts.size() - 1).range.to();
  }

  /**
   * Returns who signed one of the messages, with which key, and when.
   *
   * @throws IndexOutOfBoundsException if the list has no such message
   */
  public Verified get(int index) {
    Objects.checkIndex(index, size());
    return parts.get(MessageRange.find(parts, Part::range, index)).verified;
  }
}
