package org.splicesig.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.RejectedException;
import org.splicesig.VerificationException;
import org.splicesig.Verified;
import org.splicesig.internal.Entry;
import org.splicesig.internal.EntryId;
import org.splicesig.internal.HashChecker.Claim;
import org.splicesig.internal.Limit;
import org.splicesig.internal.Trust;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.TrustedKey;
import org.splicesig.verify.Node.Status;

/**
 * The waiting heads, graph and seal check of one signer and key id. No other class decides that a
 * message is accepted.
 *
 * <p>Messages are accepted only in {@link #trust}, which is given the key's current terms, and in
 * {@link #recall}, which must follow it without the lock being released. A head dated outside those
 * terms is removed from the graph, so it can neither be accepted nor vouch for another.
 */
final class Lane {
  record Shared(Ledger ledger, Memory memory, Tags tags, Search search, Schedule schedule) {}

  /** After two checks, a forced head's own seal is checked, so forged roots cannot stall it. */
  private static final int MAX_ROOTS = 2;

  /** How many checks a backlog spends on its own heads after meeting another peer's forgery. */
  private static final int OWN_CHECKS = 16;

  final String signer;
  final KeyId keyId;

  /** Whether splices are ignored. Strict messages get their own state, so they slow no others. */
  final boolean strict;

  final Graph graph;
  private final Shared shared;

  private final Line<Waiting> heads = new Line<>();

  private @Nullable TrustedKey key;

  /**
   * The check that is running or not yet applied. One at a time, as it may make others needless.
   */
  private @Nullable SealCheck check;

  /** Not null while parked, which means waiting for a look-up of the key. */
  Parking.@Nullable Spot parked;

  final Schedule.Slot slot = new Schedule.Slot();

  Lane(String signer, KeyId keyId, boolean strict, Shared shared) {
    this.strict = strict;
    this.signer = signer;
    this.keyId = keyId;
    this.shared = shared;
    graph = new Graph(this, shared.memory);
  }

  /** Applies the key's current, unrevoked terms, and then the result of any finished check. */
  void trust(TrustedKey present) {
    boolean changed = !Objects.equals(key, present);
    key = present;
    if (changed) {
      // Earlier verdicts may depend on a head that the new terms exclude.
      graph.forgetAll();
    }
    // A head that arrived during a look-up has not yet been tested against any terms.
    if (changed || parked != null) {
      for (Waiting head : heads()) {
        if (!present.covers(head.entry.time())) {
          fail(head, Trust.notValidThen(head.entry));
        }
      }
    }
    if (parked != null) {
      settleRemembered();
    }
    if (check != null && check.finished) {
      SealCheck done = check;
      check = null;
      if (done.key.equals(present.key()) && present.covers(done.root.entry.time())) {
        apply(done);
      }
    }
  }

  /** Applies remembered verdicts to the heads that arrived while the key was being looked up. */
  private void settleRemembered() {
    for (Waiting head : heads()) {
      if (!head.settled && head.node.status == Status.GOOD) {
        accept(head.entry.id());
      } else if (!head.settled && head.node.status == Status.BAD) {
        fail(head, Trust.badSeal(keyId));
      }
    }
  }

  private void apply(SealCheck done) {
    if (done.good) {
      graph.findOrAdd(done.root.entry.id()).sealChecked = true;
      accept(done.root.entry.id());
      return;
    }
    if (done.failure != null) {
      if (!done.root.settled) {
        fail(done.root, done.failure);
      }
      return;
    }
    if (done.root.ticketOf(done.backlog) == null) {
      done.backlog.ownChecksLeft = OWN_CHECKS;
    }
    Waiting head = graph.reject(done.root.entry.id());
    if (head != null) {
      // Penalize the peer that first sent the head, which may not be the one whose turn this was.
      shared.schedule.countForgery(head.tickets().iterator().next().backlog.peer);
      fail(head, Trust.badSeal(keyId));
    }
  }

  /** Returns or throws an arrival's verdict if it needs no check, and otherwise returns null. */
  @Nullable Verified recall(Claim claim, TrustedKey present) throws RejectedException {
    Entry entry = claim.entry();
    if (!present.covers(entry.time())) {
      throw Trust.notValidThen(entry);
    }
    Node node = graph.find(entry.id());
    if (node == null || node.status == Status.UNKNOWN) {
      return null;
    }
    if (node.status == Status.BAD) {
      shared.memory.remember(node);
      throw Trust.badSeal(keyId);
    }
    if (!strict) {
      claim.spliced().forEach(this::accept);
      EntryId previous = entry.previous();
      if (previous != null) {
        accept(previous);
      }
    }
    shared.memory.remember(node);
    return new Verified(signer, keyId, entry.time(), node.sealChecked);
  }

  /** Adds a message to its head, and the head and its edges to the graph. */
  Request add(Engine engine, Claim claim, String[] tags, boolean force, String peer, Clock clock) {
    Entry entry = claim.entry();
    Node node = graph.findOrAdd(entry.id());
    Waiting head = node.waiting;
    long bytes = Request.BYTES;
    if (head == null) {
      head = new Waiting(node, entry);
      node.waiting = head;
      bytes += Waiting.BYTES + entry.bytes();
      EntryId previous = entry.previous();
      if (!strict && previous != null && graph.link(head, previous) != null) {
        bytes += Edge.BYTES;
      }
      if (heads.isEmpty()) {
        bytes += Lanes.LANE_BYTES + Limit.bytesOf(signer);
      }
      heads.add(head);
    }
    Ticket ticket = ticket(head, peer, clock);
    bytes += ticket.live++ == 0 ? ticket.bytes : 0;
    if (force) {
      ticket.backlog.force(ticket);
    }
    Request request = new Request(engine, ticket);
    if (!strict && !claim.spliced().isEmpty()) {
      Edge.Splices splices = splices(head, claim.spliced());
      bytes += splices.users++ == 0 ? splices.bytes() : 0;
      request.splices = splices;
    }
    if (tags.length > 0) {
      request.filings = new Tags.Filing[tags.length];
      for (int i = 0; i < tags.length; i++) {
        request.filings[i] = shared.tags.file(tags[i], ticket);
        bytes += Integer.BYTES + request.filings[i].bytesIfSole();
      }
    }
    head.add(request);
    shared.ledger.admitted(head, bytes);
    return request;
  }

  private Ticket ticket(Waiting head, String peer, Clock clock) {
    Backlog backlog = shared.schedule.backlog(peer, this);
    Ticket ticket = head.ticketOf(backlog);
    if (ticket == null) {
      ticket = new Ticket(head, backlog, clock.now());
      ticket.bytes = Ticket.BYTES + (backlog.isEmpty() ? Backlog.BYTES + Limit.bytesOf(peer) : 0L);
      head.add(ticket);
      backlog.add(ticket);
      shared.tags.file(null, ticket);
    }
    return ticket;
  }

  private Edge.Splices splices(Waiting head, List<EntryId> targets) {
    Edge.Splices splices = head.lastSplices;
    if (splices == null || !splices.targets.equals(targets)) {
      splices = new Edge.Splices(targets);
      head.lastSplices = splices;
      for (EntryId id : targets) {
        Edge edge = graph.link(head, id);
        if (edge != null) {
          splices.edges.add(edge);
        }
      }
    }
    return splices;
  }

  /**
   * Chooses the seal to check for a backlog's oldest forced head, or returns null if there is none.
   *
   * <p>If a look-up has just been requested, the check uses the previous key, and {@link #trust}
   * validates the result later. Otherwise a full key cache could evict each answer before its use.
   */
  @Nullable SealCheck startCheck(Backlog backlog) {
    Ticket oldest = backlog.forced.oldest();
    if (key == null || oldest == null) {
      return null;
    }
    Waiting target = oldest.head;
    Waiting root;
    if (strict || target.checks++ >= MAX_ROOTS) {
      root = target;
    } else if (backlog.ownChecksLeft > 0) {
      backlog.ownChecksLeft--;
      root = backlog.newest();
    } else {
      root = shared.search.rootAbove(target);
    }
    check = new SealCheck(backlog, key.key(), root);
    return check;
  }

  /** Removes a cancelled message, with the tags, edges, ticket and head that only it needed. */
  void withdraw(Request request, Ticket ticket) {
    Waiting head = ticket.head;
    long bytes = Request.BYTES;
    for (Tags.Filing filing : request.filings) {
      bytes += Integer.BYTES + filing.bytesIfSole();
      shared.tags.release(filing);
    }
    Edge.Splices splices = request.splices;
    if (splices != null && --splices.users == 0) {
      bytes += splices.bytes();
      splices.edges.forEach(graph::unlink);
      if (head.lastSplices == splices) {
        head.lastSplices = null;
      }
    }
    if (--ticket.live == 0) {
      bytes += ticket.bytes;
      remove(ticket);
      head.remove(ticket);
    }
    head.remove(request);
    request.detach();
    shared.ledger.withdrawn(head, bytes);
    if (head.live == 0) {
      remove(head);
      shared.ledger.discarded(head);
    }
  }

  void failAll(VerificationException failure) {
    heads().forEach(head -> fail(head, failure));
    if (check != null && check.finished) {
      check = null;
    }
  }

  private void accept(EntryId id) {
    List<Waiting> reached = new ArrayList<>();
    graph.accept(id, reached);
    // Oldest first, which is the order in which a reader wants them.
    for (int i = reached.size() - 1; i >= 0; i--) {
      Waiting head = reached.get(i);
      remove(head);
      shared.ledger.accepted(
          head, new Verified(signer, keyId, head.entry.time(), head.node.sealChecked));
    }
  }

  private void fail(Waiting head, VerificationException failure) {
    remove(head);
    shared.ledger.failed(head, failure);
  }

  private void remove(Waiting head) {
    head.settled = true;
    heads.remove(head);
    head.tickets().forEach(this::remove);
    graph.remove(head);
  }

  private void remove(Ticket ticket) {
    ticket.backlog.remove(ticket);
    shared.tags.remove(ticket);
  }

  private List<Waiting> heads() {
    List<Waiting> copy = new ArrayList<>(heads.size());
    heads.forEach(copy::add);
    return copy;
  }

  Usage usage() {
    Usage usage = new Usage();
    heads().forEach(head -> usage.add(head.live, head.bytes));
    return usage;
  }

  /** Returns whether a check could start now. */
  boolean isFree() {
    return check == null && parked == null;
  }
}
