package org.splicesig.verify;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.splicesig.internal.Limit;

/**
 * Tracks the key states that are parked, waiting for a look-up, and counts their messages apart
 * from the queue's capacity, so that a slow look-up takes no room from other signers. A key counts
 * as one message until its look-up ends, even if all are cancelled, which bounds the look-ups too.
 *
 * <p>Messages that arrive during a look-up are limited by a quota. Those that were already waiting,
 * called stranded, can no longer be refused, so up to a full queue of them is allowed.
 */
final class Parking {
  private static final class Lot {
    final Set<Lane> lanes = new LinkedHashSet<>();
    final Usage usage = new Usage();
  }

  /** What one parked key's messages count for, against the quota and as stranded. */
  static final class Spot {
    private final Lot lot;
    private final Usage usage = new Usage();
    private final Usage stranded;

    private Spot(Lot lot, Usage stranded) {
      this.lot = lot;
      this.stranded = stranded;
    }
  }

  private final Usage total = new Usage();
  private final Usage stranded = new Usage();
  private final Limit quota;
  private final Limit limit;
  private final Limit strandedLimit;
  private final Runnable onRoomFreed;
  private final Map<String, Lot> lots = new HashMap<>();

  Parking(Limit quota, Limit strandedLimit, Runnable onRoomFreed) {
    this.strandedLimit = strandedLimit;
    this.onRoomFreed = onRoomFreed;
    this.quota = quota;
    limit = new Limit(4 * quota.entries(), 4 * quota.bytes());
  }

  /** Returns how many of the waiting messages take no room in the queue. */
  long messages() {
    return total.messages + Math.min(stranded.messages, strandedLimit.entries());
  }

  long bytes() {
    return total.bytes + Math.min(stranded.bytes, strandedLimit.bytes());
  }

  boolean hasRoom(String signer) {
    Lot lot = lots.get(signer);
    return total.isBelow(limit) && (lot == null || lot.usage.isBelow(quota));
  }

  Spot park(Lane lane) {
    Lot lot = lots.computeIfAbsent(lane.signer, absent -> new Lot());
    lot.lanes.add(lane);
    Usage waiting = lane.usage();
    if (waiting.messages > 0) {
      stranded.add(waiting.messages, waiting.bytes);
      onRoomFreed.run();
    }
    return new Spot(lot, waiting);
  }

  void charge(Spot spot, long messages, long bytes) {
    spot.usage.add(messages, bytes);
    spot.lot.usage.add(messages, bytes);
    total.add(messages, bytes);
  }

  /** Gives back what a cancelled message held. */
  void refund(Spot spot, long bytes) {
    long quotaBytes = Math.max(0, Math.min(bytes, spot.usage.bytes - Lanes.LANE_BYTES));
    long quotaMessages = spot.usage.messages > 1 ? 1 : 0;
    charge(spot, -quotaMessages, -quotaBytes);
    long strandedBytes = Math.min(bytes - quotaBytes, spot.stranded.bytes);
    long strandedMessages = Math.min(1 - quotaMessages, spot.stranded.messages);
    spot.stranded.add(-strandedMessages, -strandedBytes);
    stranded.add(-strandedMessages, -strandedBytes);
  }

  void release(Lane lane, Spot spot) {
    charge(spot, -spot.usage.messages, -spot.usage.bytes);
    stranded.add(-spot.stranded.messages, -spot.stranded.bytes);
    spot.lot.lanes.remove(lane);
    if (spot.lot.lanes.isEmpty()) {
      lots.remove(lane.signer);
    }
  }

  List<Lane> lanesOf(String signer) {
    Lot lot = lots.get(signer);
    return lot == null ? List.of() : List.copyOf(lot.lanes);
  }
}
