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
import org.splicesig.internal.Runner;

/**
 * Chooses whose seal is checked next.
 *
 * <p>Peers take turns: each check adds to its peer's score, a forged seal adds more, and the lowest
 * score goes next. No score falls behind that of the last turn, so being idle earns nothing. Within
 * a peer, the backlogs that have a force take turns, and then comes the one with the oldest head. A
 * head that has waited the longest delay counts as forced.
 *
 * <p>A lane has one check at a time. Its backlogs keep their places meanwhile and are passed over,
 * since taking them out would cost a step for each of its peers at every check.
 */
final class Schedule {
  /** How many turns a peer misses for a forged seal. */
  private static final int FORGERY_TURNS = 8;

  private static final int MAX_OWING = 256;

  private static final Comparator<Backlog> OLDEST_FIRST =
      Comparator.<Backlog>comparingLong(backlog -> backlog.oldestAt)
          .thenComparingLong(backlog -> backlog.serial);
  private static final Comparator<Peer> LOWEST_SCORE_FIRST =
      Comparator.<Peer>comparingLong(peer -> peer.score).thenComparingLong(peer -> peer.serial);

  /** A source of messages. It exists while it has a backlog. */
  static final class Peer {
    private final String name;
    private final Set<Backlog> urgent = new LinkedHashSet<>();
    private final NavigableSet<Backlog> byAge = new TreeSet<>(OLDEST_FIRST);
    private int backlogs;
    private long score;
    private long serial;

    private Peer(String name, long score) {
      this.name = name;
      this.score = score;
    }
  }

  /** What the schedule keeps for a lane. */
  static final class Slot {
    private final Map<String, Backlog> backlogs = new HashMap<>(2);
    final List<Backlog> changed = new ArrayList<>(1);
    private boolean parked;
    private boolean busy;

    // How many of its backlogs are in each place.
    private int urgent;
    private int sorted;
  }

  private final long maxDelayNanos;
  private final Map<String, Peer> peers = new HashMap<>();

  /** The scores of peers that left with turns still to miss, oldest first. */
  private final Map<String, Long> owed = new LinkedHashMap<>();

  private final NavigableSet<Peer> withForces = new TreeSet<>(LOWEST_SCORE_FIRST);
  private final NavigableSet<Peer> withAnything = new TreeSet<>(LOWEST_SCORE_FIRST);
  private final NavigableSet<Backlog> byAge = new TreeSet<>(OLDEST_FIRST);

  // How many backlogs in each place have a lane that is free.
  private int freeUrgent;
  private int freeSorted;

  private long lastTurn;
  private long serial;
  private boolean gainedWork;

  Schedule(long maxDelayNanos) {
    this.maxDelayNanos = maxDelayNanos;
  }

  /** Returns a peer's backlog in a lane, to which a ticket must then be added. */
  Backlog backlog(String name, Lane lane) {
    Backlog backlog = lane.slot.backlogs.get(name);
    if (backlog == null) {
      backlog = new Backlog(peers.computeIfAbsent(name, this::arrive), lane);
      backlog.peer.backlogs++;
      lane.slot.backlogs.put(name, backlog);
    }
    return backlog;
  }

  /** Starts after the last turn, or peers that keep coming and going could take every turn. */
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

  /** Puts a lane's backlogs where they now belong. Cheap when nothing has changed. */
  void update(Lane lane) {
    Slot slot = lane.slot;
    if (slot.parked != (lane.parked != null)) {
      slot.parked = !slot.parked;
      slot.backlogs.values().forEach(Backlog::markChanged);
    }
    if (slot.changed.isEmpty() && slot.busy != lane.isFree()) {
      return;
    }
    count(slot, -1);
    for (Backlog backlog : slot.changed) {
      backlog.changed = false;
      place(backlog);
    }
    slot.changed.clear();
    gainedWork |= slot.busy && lane.isFree() && slot.urgent + slot.sorted > 0;
    slot.busy = !lane.isFree();
    count(slot, 1);
  }

  private void count(Slot slot, int sign) {
    if (!slot.busy) {
      freeUrgent += sign * slot.urgent;
      freeSorted += sign * slot.sorted;
    }
  }

  private void place(Backlog backlog) {
    Slot slot = backlog.lane.slot;
    Peer peer = backlog.peer;
    boolean hadForces = !peer.urgent.isEmpty();
    boolean hadAnything = hadForces || !peer.byAge.isEmpty();

    boolean urgent = !slot.parked && !backlog.forced.isEmpty();
    if (urgent && !backlog.urgent) {
      peer.urgent.add(backlog);
      slot.urgent++;
      gainedWork |= backlog.lane.isFree();
    } else if (backlog.urgent && !urgent) {
      peer.urgent.remove(backlog);
      slot.urgent--;
    }
    backlog.urgent = urgent;

    Ticket oldest = slot.parked || urgent ? null : backlog.unforced.oldest();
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
      gainedWork |= backlog.lane.isFree();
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

  /** Adds to a peer's score, and puts it behind its equals in each order that it belongs in. */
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
   * Returns a backlog that has a force and a free lane, if any, and counts its peer's turn.
   *
   * @param hurry whether a peer that has no such force gets its oldest head forced
   */
  @Nullable Backlog next(long now, boolean hurry) {
    while (!byAge.isEmpty() && isOverdue(byAge.first().oldestAt, now)) {
      forceOldest(byAge.first());
    }
    Backlog backlog = hasWork(hurry) ? choose(hurry) : null;
    if (backlog == null) {
      return null;
    }
    // The second, or a steady flow of forces would keep the other heads waiting for ever.
    Ticket oldest = backlog.unforced.oldest();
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

  private @Nullable Backlog choose(boolean hurry) {
    for (Peer peer : hurry ? withAnything : withForces) {
      Backlog backlog = firstFree(peer.urgent);
      if (backlog == null && hurry) {
        backlog = firstFree(peer.byAge);
      }
      if (backlog != null) {
        return backlog;
      }
    }
    return null;
  }

  /** Passes over at most one backlog for each check under way. */
  private static @Nullable Backlog firstFree(Set<Backlog> backlogs) {
    for (Backlog backlog : backlogs) {
      if (backlog.lane.isFree()) {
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

  private void forceOldest(Backlog backlog) {
    backlog.force(Objects.requireNonNull(backlog.unforced.oldest()));
    update(backlog.lane);
  }

  long nanosUntilDue(long now, boolean hurry) {
    if (hasWork(hurry)) {
      return 0;
    }
    return freeSorted == 0 ? Runner.NEVER : byAge.first().oldestAt + maxDelayNanos - now;
  }

  /** Returns whether a backlog has become ready for a check since this was last asked. */
  boolean takeGainedWork() {
    boolean gained = gainedWork;
    gainedWork = false;
    return gained;
  }
}
