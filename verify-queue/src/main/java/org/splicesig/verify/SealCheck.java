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
  final WaitingHead root;

  boolean good;
  @Nullable UndecidedException failure;

  /** Set under the lock, after {@link #run}. */
  boolean finished;

  SealCheck(PeerBacklog backlog, VerifyingKey key, WaitingHead root) {
    this.backlog = backlog;
    this.key = key;
    this.root = root;
  }

  void run() {
    try {
      good = root.entry.sealedBy(key);
    } catch (UndecidedException e) {
      failure = e;
    }
  }
}
