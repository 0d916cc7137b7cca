package org.splicesig.verify;

/**
 * A head's place in one peer's backlog. Each peer that sent messages of the head has its own
 * ticket, so no peer can delay the others by putting the head at the back of a long backlog.
 */
final class CheckTicket extends IntrusiveList.Item<CheckTicket> implements TagIndex.Tagged {
  /** The heap that a ticket takes, with its link in the list that {@code forceAll} uses. */
  static final int BYTES = 208;

  final WaitingHead head;
  final PeerBacklog backlog;
  final long arrivedAt;

  /** How many of this peer's requests for the head have not been withdrawn. */
  int live;

  /** The bytes counted for this ticket, and for its backlog if that was empty before. */
  long bytes;

  boolean forced;

  /** Its links to its tags, and to the list of all tickets. */
  private final IntrusiveList<TagIndex.TagLink> tagLinks = new IntrusiveList<>();

  CheckTicket(WaitingHead head, PeerBacklog backlog, long arrivedAt) {
    this.head = head;
    this.backlog = backlog;
    this.arrivedAt = arrivedAt;
  }

  @Override
  public IntrusiveList<TagIndex.TagLink> tagLinks() {
    return tagLinks;
  }
}
