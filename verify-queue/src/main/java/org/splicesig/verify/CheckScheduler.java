package org.splicesig.verify;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.QueueRunner;

/**
 * Chooses the backlog that gets the next seal check.
 *
 * <p>Peers take turns: the peer with the lowest score goes next. A check adds 1 to its score, and a
 * forged seal adds 8. Scores are raised to that of the latest turn, so an idle peer saves up no
 * turns. Within a peer, urgent backlogs (those with a forced head) go round-robin, and after them
 * comes the backlog with the oldest head. A head that has waited {@code maxDelay} counts as forced.
 *
 * <p>A key has one check at a time. Its backlogs stay queued during the check and are skipped,
 * because removing them would cost one step for each of the key's peers at every check.
 */
final class CheckScheduler {
  /** How many turns a peer misses for a forged seal. */
  private static final int FORGERY_TURNS = 8;

  private static final int MAX_OWING = 256;

  private static final Comparator<PeerBacklog> OLDEST_FIRST =
      Comparator.<PeerBacklog>comparingLong(backlog -> backlog.oldestAt)
          .thenComparingLong(backlog -> backlog.serial);
  private static final Comparator<Peer> LOWEST_SCORE_FIRST =
      Comparator.<Peer>comparingLong(peer -> peer.score).thenComparingLong(peer -> peer.serial);

  /** A source of messages. It exists while it has a backlog. */
  static final class Peer {
    private final String name;
    private final Set<PeerBacklog> urgent = new LinkedHashSet<>();
    private final NavigableSet<PeerBacklog> byAge = new TreeSet<>(OLDEST_FIRST);
    private int backlogs;
    private long score;
    private long serial;

    private Peer(String name, long score) {
      this.name = name;
      this.score = score;
    }
  }

  /** The schedule's data for one key state. */
  static final class Slot {
    private final Map<String, PeerBacklog> backlogs = new HashMap<>(2);
    final List<PeerBacklog> changed = new ArrayList<>(1);
    private boolean parked;
    private boolean busy;

    // How many of its backlogs are urgent, and how many are sorted by age.
    private int urgent;
    private int sorted;
  }

  private final long maxDelayNanos;
  private final Map<String, Peer> peers = new HashMap<>();

  /** The scores of peers that left with turns still to miss, oldest first. */
  private final Map<String, Long> owed = new LinkedHashMap<>();

  private final NavigableSet<Peer> withForces = new TreeSet<>(LOWEST_SCORE_FIRST);
  private final NavigableSet<Peer> withAnything = new TreeSet<>(LOWEST_SCORE_FIRST);
  private final NavigableSet<PeerBacklog> byAge = new TreeSet<>(OLDEST_FIRST);

  // The urgent backlogs, and those sorted by age, whose key could start a check now.
  private int freeUrgent;
  private int freeSorted;

  private long lastTurn;
  private long serial;
  private boolean gainedWork;

  CheckScheduler(long maxDelayNanos) {
    this.maxDelayNanos = maxDelayNanos;
  }

  /** Finds or creates a peer's backlog for a key. The caller must then add a ticket to it. */
  PeerBacklog backlog(String name, KeyState keyState) {
    PeerBacklog backlog = keyState.slot.backlogs.get(name);
    if (backlog == null) {
      backlog = new PeerBacklog(peers.computeIfAbsent(name, this::arrive), keyState);
      backlog.peer.backlogs++;
      keyState.slot.backlogs.put(name, backlog);
    }
    return backlog;
  }

  /** Scores a new peer behind the latest turn, or peers that come and go could take every turn. */
  private Peer arrive(String name) {
    return new Peer(
        name, Math.max(lastTurn + 1, Objects.requireNonNullElse(owed.remove(name), 0L)));
  }

  private void depart(Peer peer) {
    peers.remove(peer.name);
    if (peer.score > lastTurn + 1) {
      owed.put(peer.name, peer.score);
      if (owed.size() > MAX_OWING) {
        owed.remove(owed.keySet().iterator().next());
      }
    }
  }

  /** Requeues those of a key's backlogs that have changed. Cheap when none has. */
  void update(KeyState keyState) {
    Slot slot = keyState.slot;
    if (slot.parked != (keyState.parked != null)) {
      slot.parked = !slot.parked;
      slot.backlogs.values().forEach(PeerBacklog::markChanged);
    }
    if (slot.changed.isEmpty() && slot.busy != keyState.isFree()) {
      return;
    }
    count(slot, -1);
    for (PeerBacklog backlog : slot.changed) {
      backlog.changed = false;
      place(backlog);
    }
    slot.changed.clear();
    gainedWork |= slot.busy && keyState.isFree() && slot.urgent + slot.sorted > 0;
    slot.busy = !keyState.isFree();
    count(slot, 1);
  }

  private void count(Slot slot, int sign) {
    if (!slot.busy) {
      freeUrgent += sign * slot.urgent;
      freeSorted += sign * slot.sorted;
    }
  }

  private void place(PeerBacklog backlog) {
    Slot slot = backlog.keyState.slot;
    Peer peer = backlog.peer;
    boolean hadForces = !peer.urgent.isEmpty();
    boolean hadAnything = hadForces || !peer.byAge.isEmpty();

    boolean urgent = !slot.parked && !backlog.forced.isEmpty();
    if (urgent && !backlog.urgent) {
      peer.urgent.add(backlog);
      slot.urgent++;
      gainedWork |= backlog.keyState.isFree();
    } else if (backlog.urgent && !urgent) {
      peer.urgent.remove(backlog);
      slot.urgent--;
    }
    backlog.urgent = urgent;

    CheckTicket oldest = slot.parked || urgent ? null : backlog.unforced.oldest();
    if (backlog.sorted && (oldest == null || oldest.arrivedAt != backlog.oldestAt)) {
      byAge.remove(backlog);
      peer.byAge.remove(backlog);
      backlog.sorted = false;
      slot.sorted--;
    }
    if (!backlog.sorted && oldest != null) {
      backlog.oldestAt = oldest.arrivedAt;
      backlog.serial = serial++;
      byAge.add(backlog);
      peer.byAge.add(backlog);
      backlog.sorted = true;
      slot.sorted++;
      gainedWork |= backlog.keyState.isFree();
    }

    boolean hasForces = !peer.urgent.isEmpty();
    if (hasForces != hadForces || (hasForces || !peer.byAge.isEmpty()) != hadAnything) {
      score(peer, 0);
    }
    if (backlog.isEmpty()) {
      slot.backlogs.remove(peer.name);
      if (--peer.backlogs == 0) {
        depart(peer);
      }
    }
  }

  /** Adds to a peer's score, and requeues the peer behind others with the same score. */
  private void score(Peer peer, int turns) {
    withForces.remove(peer);
    withAnything.remove(peer);
    peer.score = Math.max(peer.score, lastTurn) + turns;
    peer.serial = ++serial;
    if (!peer.urgent.isEmpty()) {
      withForces.add(peer);
    }
    if (!peer.urgent.isEmpty() || !peer.byAge.isEmpty()) {
      withAnything.add(peer);
    }
  }

  void countForgery(Peer sender) {
    score(sender, FORGERY_TURNS);
  }

  /**
   * Returns the next backlog with a forced head and a free key, or null. Counts its peer's turn.
   *
   * @param hurry whether to force the oldest head of a peer that has no forced head ready
   */
  @Nullable PeerBacklog next(long now, boolean hurry) {
    while (!byAge.isEmpty() && isOverdue(byAge.first().oldestAt, now)) {
      forceOldest(byAge.first());
    }
    PeerBacklog backlog = hasWork(hurry) ? choose(hurry) : null;
    if (backlog == null) {
      return null;
    }
    // Force an overdue head in an urgent backlog too, or constant forcing would starve it.
    CheckTicket oldest = backlog.unforced.oldest();
    if (!backlog.urgent || (oldest != null && isOverdue(oldest.arrivedAt, now))) {
      forceOldest(backlog);
    }
    Peer peer = backlog.peer;
    peer.urgent.remove(backlog);
    peer.urgent.add(backlog);
    lastTurn = Math.max(lastTurn, peer.score);
    score(peer, 1);
    return backlog;
  }

  private @Nullable PeerBacklog choose(boolean hurry) {
    for (Peer peer : hurry ? withAnything : withForces) {
      PeerBacklog backlog = firstFree(peer.urgent);
      if (backlog == null && hurry) {
        backlog = firstFree(peer.byAge);
      }
      if (backlog != null) {
        return backlog;
      }
    }
    return null;
  }

  /** Skips at most one backlog for each check under way. */
  private static @Nullable PeerBacklog firstFree(Set<PeerBacklog> backlogs) {
    for (PeerBacklog backlog : backlogs) {
      if (backlog.keyState.isFree()) {
        return backlog;
      }
    }
    return null;
  }

  private boolean hasWork(boolean hurry) {
    return freeUrgent > 0 || (hurry && freeSorted > 0);
  }

  private boolean isOverdue(long arrivedAt, long now) {
    return now - arrivedAt >= maxDelayNanos;
  }

  private void forceOldest(PeerBacklog backlog) {
    backlog.force(Objects.requireNonNull(backlog.unforced.oldest()));
    update(backlog.keyState);
  }

  long nanosUntilDue(long now, boolean hurry) {
    if (hasWork(hurry)) {
      return 0;
    }
    return freeSorted == 0 ? QueueRunner.NEVER : byAge.first().oldestAt + maxDelayNanos - now;
  }

  /** Returns whether a backlog has become ready for a check since this was last asked. */
  boolean takeGainedWork() {
    boolean gained = gainedWork;
    gainedWork = false;
    return gained;
  }
}
