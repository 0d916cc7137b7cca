package org.splicesig.verify;

import org.jspecify.annotations.Nullable;
import org.splicesig.UndecidedException;
import org.splicesig.keys.VerifyingKey;

/** One public-key check: chosen under the queue's lock, made outside it, and applied under it. */
final class SealCheck {
  /** The backlog whose turn pays for this check. */
  final PeerBacklog backlog;

  final VerifyingKey key;

  /** The head whose seal is checked: the one forced, or a root that its search found. */
  final WaitingHead head;

  boolean good;
  @Nullable UndecidedException failure;

  /** Set under the lock, after {@link #run}. */
  boolean finished;

  SealCheck(PeerBacklog backlog, VerifyingKey key, WaitingHead head) {
    this.backlog = backlog;
    this.key = key;
    this.head = head;
  }

  void run() {
    try {
      good = head.entry.sealedBy(key);
    } catch (UndecidedException e) {
      failure = e;
    }
  }
}
