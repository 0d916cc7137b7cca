package org.splicesig.verify;

import java.util.Objects;

/** The heads of one key that one peer waits for, as two FIFO lists: forced and unforced. */
final class PeerBacklog {
  /** The heap taken by this object, its peer and their entries in the schedule. */
  static final int BYTES = 640;

  final CheckScheduler.Peer peer;
  final KeyState keyState;
  final IntrusiveList<CheckTicket> unforced = new IntrusiveList<>();
  final IntrusiveList<CheckTicket> forced = new IntrusiveList<>();

  /** How many more checks skip the search, because it last led to another peer's forgery. */
  int ownChecksLeft;

  /** Whether this backlog is already listed for the schedule to requeue. */
  boolean changed;

  // How it is queued: as urgent (it has a forced head), sorted by its oldest ticket, or neither.
  boolean urgent;
  boolean sorted;
  long oldestAt;
  long serial;

  PeerBacklog(CheckScheduler.Peer peer, KeyState keyState) {
    this.peer = peer;
    this.keyState = keyState;
  }

  boolean isEmpty() {
    return unforced.isEmpty() && forced.isEmpty();
  }

  /** Returns the newest head, the likeliest to vouch for the rest. Requires a forced head. */
  WaitingHead newest() {
    CheckTicket newest = unforced.isEmpty() ? forced.newest() : unforced.newest();
    return Objects.requireNonNull(newest).head;
  }

  void add(CheckTicket ticket) {
    unforced.add(ticket);
    markChanged();
  }

  void force(CheckTicket ticket) {
    if (!ticket.forced) {
      ticket.forced = true;
      unforced.remove(ticket);
      forced.add(ticket);
      markChanged();
    }
  }

  void remove(CheckTicket ticket) {
    (ticket.forced ? forced : unforced).remove(ticket);
    markChanged();
  }

  void markChanged() {
    if (!changed) {
      changed = true;
      keyState.slot.changed.add(this);
    }
  }
}
