package org.splicesig.verify;

import org.jspecify.annotations.Nullable;
import org.splicesig.internal.EntryId;

/**
 * An entry in one key's graph. It exists while it has a remembered verdict, waiting messages, or a
 * waiting head that vouches for it.
 */
final class EntryNode extends IntrusiveList.Item<EntryNode> {
  enum Status {
    UNKNOWN,
    /** Its seal is good, or a good head vouches for it, whether or not it has arrived. */
    GOOD,
    BAD
  }

  final KeyState keyState;
  final EntryId id;
  Status status = Status.UNKNOWN;

  /** Whether it is good by a check of its own seal. */
  boolean sealChecked;

  @Nullable WaitingHead waiting;

  /** The list of edges from the waiting heads that vouch for this entry, latest first. */
  @Nullable VouchEdge firstParent;

  EntryNode(KeyState keyState, EntryId id) {
    this.keyState = keyState;
    this.id = id;
  }
}
