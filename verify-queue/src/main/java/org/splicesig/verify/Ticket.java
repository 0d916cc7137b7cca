package org.splicesig.verify;

/**
 * One peer's wait for a head. Each peer that has messages under the head has its own, so none can
 * keep a head from the others by putting it at the back of a long backlog.
 */
final class Ticket extends Line.Item<Ticket> {
  /** With its place among all that {@code forceAll} reaches. */
  static final int BYTES = 208;

  final Waiting head;
  final Backlog backlog;
  final long arrivedAt;

  /** The requests that are not withdrawn. */
  int live;

  /** What it was charged, with its backlog and lane if it was their first. */
  long bytes;

  boolean forced;

  /** Its places under the tags, and under no tag. */
  final Line<Tags.Filing> filings = new Line<>();

  Ticket(Waiting head, Backlog backlog, long arrivedAt) {
    this.head = head;
    this.backlog = backlog;
    this.arrivedAt = arrivedAt;
  }
}
