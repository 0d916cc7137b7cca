package org.splicesig.verify;

import java.util.Objects;

/** The heads that one peer waits for in one lane, in the order of arrival and of forcing. */
final class Backlog {
  /** This object, its peer, and their places in the schedule. */
  static final int BYTES = 640;

  final Schedule.Peer peer;
  final Lane lane;
  final Line<Ticket> unforced = new Line<>();
  final Line<Ticket> forced = new Line<>();

  /** How many more checks keep to its own heads, since a search led to another peer's forgery. */
  int ownChecksLeft;

  /** Whether it is in its lane's list of those that the schedule has yet to look at. */
  boolean changed;

  // Its place in the schedule: among the urgent, sorted by its oldest ticket, or neither.
  boolean urgent;
  boolean sorted;
  long oldestAt;
  long serial;

  Backlog(Schedule.Peer peer, Lane lane) {
    this.peer = peer;
    this.lane = lane;
  }

  boolean isEmpty() {
    return unforced.isEmpty() && forced.isEmpty();
  }

  /** Returns the head that is likeliest to vouch for its others. It must have a force. */
  Waiting newest() {
    Ticket newest = unforced.isEmpty() ? forced.newest() : unforced.newest();
    return Objects.requireNonNull(newest).head;
  }

  void add(Ticket ticket) {
    unforced.add(ticket);
    markChanged();
  }

  void force(Ticket ticket) {
    if (!ticket.forced) {
      ticket.forced = true;
      unforced.remove(ticket);
      forced.add(ticket);
      markChanged();
    }
  }

  void remove(Ticket ticket) {
    (ticket.forced ? forced : unforced).remove(ticket);
    markChanged();
  }

  void markChanged() {
    if (!changed) {
      changed = true;
      lane.slot.changed.add(this);
    }
  }
}
