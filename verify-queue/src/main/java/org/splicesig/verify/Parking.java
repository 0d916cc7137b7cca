package org.splicesig.verify;

import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.splicesig.internal.Limit;

/**
 * The lanes that wait for a key look-up, and the messages that have arrived for them meanwhile.
 * Those have limits of their own, so a slow look-up takes no room from other signers. A cancelled
 * message keeps its share until the look-up ends, which bounds the look-ups too.
 */
final class Parking {
  private static final class Lot {
    final Set<Lane> lanes = new LinkedHashSet<>();
    final Usage usage = new Usage();
  }

  /** One parked lane's share. */
  static final class Spot {
    private final Lot lot;
    private final Usage usage = new Usage();

    private Spot(Lot lot) {
      this.lot = lot;
    }
  }

  final Usage total = new Usage();
  private final Limit quota;
  private final Limit limit;
  private final Map<String, Lot> lots = new HashMap<>();

  Parking(Limit quota) {
    this.quota = quota;
    limit = new Limit(4 * quota.entries(), 4 * quota.bytes());
  }

  boolean hasRoom(String signer) {
    Lot lot = lots.get(signer);
    return total.isBelow(limit) && (lot == null || lot.usage.isBelow(quota));
  }

  Spot park(Lane lane) {
    Lot lot = lots.computeIfAbsent(lane.signer, absent -> new Lot());
    lot.lanes.add(lane);
    return new Spot(lot);
  }

  void charge(Spot spot, long messages, long bytes) {
    spot.usage.add(messages, bytes);
    spot.lot.usage.add(messages, bytes);
    total.add(messages, bytes);
  }

  void release(Lane lane, Spot spot) {
    charge(spot, -spot.usage.messages, -spot.usage.bytes);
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
