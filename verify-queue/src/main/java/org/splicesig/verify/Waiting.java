package org.splicesig.verify;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Entry;
import org.splicesig.internal.EntryId;

/** A head that has arrived and is undecided, with the messages that wait on it. */
final class Waiting extends Line.Item<Waiting> {
  /** This object, its node and its places in the queue's tables, without the head and seal. */
  static final int BYTES = 640;

  final Node node;
  final Entry entry;
  final long arrivedAt;
  final List<Request> requests = new ArrayList<>(1);

  /** The requests that are not withdrawn. */
  int live;

  /** What the ledger has charged for this head and all that hangs from it. */
  long bytes;

  boolean forced;
  boolean settled;

  /** Whether one of its messages may be accepted only by a check of this head's own seal. */
  boolean strict;

  /** The checks begun for this head's force. Good ones count too, as a root may not reach it. */
  int checks;

  @Nullable Edge firstChild;

  /** The splices last turned into edges; a stream's messages in one batch all bring the same. */
  @Nullable List<EntryId> lastSplices;

  /** The latest of its places under the tags. */
  Tags.@Nullable Filing filing;

  // Its place in a search's path.
  Search.@Nullable Path path;
  @Nullable Waiting below;
  @Nullable Waiting above;

  Waiting(Node node, Entry entry, long arrivedAt) {
    this.node = node;
    this.entry = entry;
    this.arrivedAt = arrivedAt;
  }
}
