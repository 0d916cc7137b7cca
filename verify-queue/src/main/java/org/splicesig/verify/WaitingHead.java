package org.splicesig.verify;

import java.util.ArrayList;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Entry;

/** A head that has arrived and is undecided, with the messages that wait on it. */
final class WaitingHead extends IntrusiveList.Item<WaitingHead> {
  /** The heap taken by this object, its node and its table entries, without the head and seal. */
  static final int BYTES = 496;

  final EntryNode node;
  final Entry entry;

  /** The head's messages, in order of arrival. A withdrawn one leaves null. */
  private List<@Nullable PendingVerdict> requests = new ArrayList<>(1);

  /** How many of the requests have not been withdrawn. */
  int live;

  /** How many of those are parts of bundles. */
  int parts;

  /** The messages that the requests count as. */
  long messages;

  /** One for each peer that has a live request, earliest first. Most heads have only one. */
  private Map<PeerBacklog, CheckTicket> tickets = Map.of();

  /** The bytes counted against the capacity for this head and its messages, edges and tags. */
  long bytes;

  boolean settled;

  /** The checks begun because this head was forced, even good ones whose root did not reach it. */
  int checks;

  final IntrusiveList<VouchEdge> children = new IntrusiveList<>();

  /** The splices last turned into edges; a stream's messages in one batch all bring the same. */
  VouchEdge.@Nullable Splices lastSplices;

  // Its place in a search's path.
  RootSearch.@Nullable Path path;
  @Nullable WaitingHead below;
  @Nullable WaitingHead above;

  WaitingHead(EntryNode node, Entry entry) {
    this.node = node;
    this.entry = entry;
  }

  @Nullable CheckTicket ticketOf(PeerBacklog backlog) {
    return tickets.get(backlog);
  }

  Collection<CheckTicket> tickets() {
    return tickets.values();
  }

  void add(CheckTicket ticket) {
    if (tickets.isEmpty()) {
      tickets = Map.of(ticket.backlog, ticket);
    } else {
      tickets = tickets.size() == 1 ? new LinkedHashMap<>(tickets) : tickets;
      tickets.put(ticket.backlog, ticket);
    }
  }

  void remove(CheckTicket ticket) {
    if (tickets.size() == 1) {
      tickets = Map.of();
    } else {
      tickets.remove(ticket.backlog);
    }
  }

  void add(PendingVerdict request) {
    request.slot = requests.size();
    requests.add(request);
    live++;
    parts += request instanceof PendingPart ? 1 : 0;
  }

  /** Takes constant amortized time. */
  void remove(PendingVerdict request) {
    requests.set(request.slot, null);
    parts -= request instanceof PendingPart ? 1 : 0;
    if (--live < requests.size() / 2) {
      List<@Nullable PendingVerdict> kept = new ArrayList<>(live);
      forEachRequest(
          each -> {
            each.slot = kept.size();
            kept.add(each);
          });
      requests = kept;
    }
  }

  void forEachRequest(Consumer<PendingVerdict> action) {
    for (PendingVerdict request : requests) {
      if (request != null) {
        action.accept(request);
      }
    }
  }
}
