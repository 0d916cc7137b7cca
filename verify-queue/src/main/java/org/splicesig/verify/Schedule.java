package org.splicesig.verify;

import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.Set;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.Runner;

/**
 * Chooses whose seal is checked next: lanes with a force take turns, and then comes the lane with
 * the oldest head. A head that has waited the longest delay counts as forced.
 */
final class Schedule {
  /** A lane's present place in the schedule. */
  static final class Slot {
    private final Lane lane;
    private boolean urgent;

    // While it is sorted by age, that head's arrival and a number that breaks ties.
    private boolean sorted;
    private long oldestAt;
    private long serial;

    Slot(Lane lane) {
      this.lane = lane;
    }
  }

  private final long maxDelayNanos;
  private final Set<Slot> urgent = new LinkedHashSet<>();
  private final NavigableSet<Slot> byAge =
      new TreeSet<>(
          Comparator.<Slot>comparingLong(slot -> slot.oldestAt)
              .thenComparingLong(slot -> slot.serial));

  private long serial;
  private boolean gainedWork;

  Schedule(long maxDelayNanos) {
    this.maxDelayNanos = maxDelayNanos;
  }

  /** Puts a lane where it now belongs. Cheap when nothing has changed. */
  void update(Lane lane) {
    Slot slot = lane.slot;
    boolean isUrgent = lane.isFree() && lane.hasForced();
    if (isUrgent && !slot.urgent) {
      urgent.add(slot);
      gainedWork = true;
    } else if (slot.urgent && !isUrgent) {
      urgent.remove(slot);
    }
    slot.urgent = isUrgent;

    Waiting oldest = lane.isFree() && !isUrgent ? lane.oldestUnforced() : null;
    if (slot.sorted && (oldest == null || oldest.arrivedAt != slot.oldestAt)) {
      byAge.remove(slot);
      slot.sorted = false;
    }
    if (!slot.sorted && oldest != null) {
      slot.oldestAt = oldest.arrivedAt;
      slot.serial = serial++;
      slot.sorted = byAge.add(slot);
      gainedWork = true;
    }
  }

  /**
   * Returns a free lane that has a force, if any.
   *
   * @param hurry whether to force the oldest head when nothing else is forced
   */
  @Nullable Lane next(long now, boolean hurry) {
    while (!byAge.isEmpty()
        && (isOverdue(byAge.first().oldestAt, now) || (hurry && urgent.isEmpty()))) {
      forceOldest(byAge.first().lane);
    }
    if (urgent.isEmpty()) {
      return null;
    }
    Lane lane = urgent.iterator().next().lane;
    // Or a steady flow of forces would keep this lane's other heads waiting for ever.
    Waiting oldest = lane.oldestUnforced();
    if (oldest != null && isOverdue(oldest.arrivedAt, now)) {
      forceOldest(lane);
    }
    return lane;
  }

  private boolean isOverdue(long arrivedAt, long now) {
    return now - arrivedAt >= maxDelayNanos;
  }

  private void forceOldest(Lane lane) {
    Waiting oldest = lane.oldestUnforced();
    if (oldest != null) {
      lane.force(oldest);
    }
    update(lane);
  }

  long nanosUntilDue(long now, boolean hurry) {
    if (!urgent.isEmpty()) {
      return 0;
    }
    if (byAge.isEmpty()) {
      return Runner.NEVER;
    }
    return hurry ? 0 : byAge.first().oldestAt + maxDelayNanos - now;
  }

  /** Returns whether a lane has entered the schedule since this was last asked. */
  boolean takeGainedWork() {
    boolean gained = gainedWork;
    gainedWork = false;
    return gained;
  }
}
