package org.splicesig.group;

import com.google.protobuf.ByteString;
import java.nio.ByteBuffer;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.splicesig.Head;
import org.splicesig.RejectedException;

/**
 * A parsed head of kind 2, with fields that compare by value. Only its encoding has been checked.
 *
 * @param tree the tree id; a UUID is comparable, so colliding ids cannot slow a hash map
 */
record SplicedHead(
    Head head,
    ByteString bytes,
    UUID tree,
    int index,
    int size,
    ByteString root,
    ByteString previous) {

  /** The most seals that a queue has in flight. */
  static final int MAX_IN_FLIGHT = 16;

  /** Returns null unless the bytes are a head of kind 2. */
  static @Nullable SplicedHead parse(ByteString bytes) {
    try {
      return of(Head.parse(bytes.toByteArray()));
    } catch (RejectedException e) {
      return null;
    }
  }

  /** Returns null for a head of kind 1. */
  static @Nullable SplicedHead of(Head head) {
    Head.History history = head.history().orElse(null);
    if (history == null) {
      return null;
    }
    ByteBuffer tree = ByteBuffer.wrap(history.treeId());
    return new SplicedHead(
        head,
        ByteString.copyFrom(head.bytes()),
        new UUID(tree.getLong(0), tree.getLong(8)),
        history.index(),
        history.size(),
        ByteString.copyFrom(history.root()),
        ByteString.copyFrom(history.previousEntryId()));
  }

  /** Returns whether a group's limits allow this index and size. */
  boolean inRange() {
    return index < HeadApprover.MAX_EPOCH && index - size < MAX_IN_FLIGHT;
  }

  /** Returns whether the head vouches for an entry of another epoch. */
  boolean followsAnEpoch() {
    return size == 0 && !previous.equals(EpochEntries.NO_ENTRY);
  }
}
