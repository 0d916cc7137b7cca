package org.splicesig.verify;

import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.splicesig.VerificationException;
import org.splicesig.internal.Trust;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.TrustedKey;

/** Holds the lanes that are in use, and keeps each in step with what is known of its key. */
final class Lanes {
  /** A lane with its tables, which a forger gets for the price of one message. */
  static final int LANE_BYTES = 900;

  // By signer and key id.
  private final Map<String, Map<KeyId, Lane>> splicedLanes = new HashMap<>();
  private final Map<String, Map<KeyId, Lane>> strictLanes = new HashMap<>();

  private final Set<String> revokedSigners = new HashSet<>();
  private final Map<String, Set<KeyId>> revokedKeys = new HashMap<>();
  private final Lane.Shared shared;
  private final KeySource keys;
  private final Schedule schedule;
  private final Parking parking;

  Lanes(Lane.Shared shared, KeySource keys, Schedule schedule, Parking parking) {
    this.shared = shared;
    this.keys = keys;
    this.schedule = schedule;
    this.parking = parking;
  }

  /** Returns a lane, which must be passed to {@link #update} before the lock is released. */
  Lane open(String signer, KeyId id, boolean strict) {
    Map<KeyId, Lane> lanes = table(strict).computeIfAbsent(signer, absent -> new HashMap<>(2));
    Lane lane = lanes.get(id);
    if (lane == null) {
      lane = new Lane(signer, id, strict, shared);
      lanes.put(id, lane);
    }
    return lane;
  }

  private Map<String, Map<KeyId, Lane>> table(boolean strict) {
    return strict ? strictLanes : splicedLanes;
  }

  /** Returns a copy of the lanes that {@code part} picks from each table. */
  private List<Lane> lanes(Function<Map<String, Map<KeyId, Lane>>, Stream<Map<KeyId, Lane>>> part) {
    return Stream.of(splicedLanes, strictLanes)
        .flatMap(part)
        .flatMap(byKey -> byKey.values().stream())
        .toList();
  }

  /**
   * Reads a lane's key afresh, as must precede every verdict.
   *
   * @return the key, or null if it must be looked up first
   * @throws VerificationException if the key cannot be used; the lane's messages have then failed
   */
  @Nullable TrustedKey consult(Lane lane) throws VerificationException {
    return consult(lane, lane.parked == null ? keys : (signer, id) -> null);
  }

  private @Nullable TrustedKey consult(Lane lane, KeySource source) throws VerificationException {
    try {
      if (isRevoked(lane)) {
        throw Trust.revoked(lane.keyId);
      }
      TrustedKey key = source.find(lane.signer, lane.keyId);
      if (key != null) {
        if (key.revoked()) {
          throw Trust.revoked(lane.keyId);
        }
        lane.trust(key);
      }
      return key;
    } catch (VerificationException e) {
      lane.failAll(e);
      throw e;
    }
  }

  /** Consults for a worker, and parks the lane if need be. */
  void consultOrPark(Lane lane) {
    try {
      if (consult(lane) == null) {
        park(lane);
      }
    } catch (VerificationException e) {
      // The lane's messages have been told.
    }
  }

  Parking.Spot park(Lane lane) {
    if (lane.parked == null) {
      lane.parked = parking.park(lane);
      keys.lookUp(lane.signer, lane.keyId);
    }
    return lane.parked;
  }

  /** Releases the lanes of a signer that a look-up has an answer for. */
  void answered(String signer, KeySource answer) {
    for (Lane lane : parking.lanesOf(signer)) {
      boolean answered;
      try {
        answered = consult(lane, answer) != null;
      } catch (VerificationException e) {
        answered = true;
      }
      if (answered && lane.parked != null) {
        parking.release(lane, lane.parked);
        lane.parked = null;
      }
      update(lane);
    }
  }

  /** Revokes one of a signer's keys, or with null all of them. */
  void revoke(String signer, @Nullable KeyId id) {
    if (id == null) {
      revokedSigners.add(signer);
    } else {
      revokedKeys.computeIfAbsent(signer, absent -> new HashSet<>()).add(id);
    }
    for (Lane lane : lanes(table -> Stream.ofNullable(table.get(signer)))) {
      if (isRevoked(lane)) {
        lane.failAll(Trust.revoked(lane.keyId));
        update(lane);
      }
    }
  }

  private boolean isRevoked(Lane lane) {
    Set<KeyId> ids = revokedKeys.get(lane.signer);
    return revokedSigners.contains(lane.signer) || (ids != null && ids.contains(lane.keyId));
  }

  void failAll(VerificationException failure) {
    for (Lane lane : lanes(table -> table.values().stream())) {
      lane.failAll(failure);
      update(lane);
    }
  }

  /** Reschedules a lane that may have changed, and drops it if it holds nothing. */
  void update(Lane lane) {
    schedule.update(lane);
    if (lane.isFree() && lane.graph.isEmpty()) {
      Map<KeyId, Lane> lanes = table(lane.strict).get(lane.signer);
      if (lanes != null && lanes.remove(lane.keyId, lane) && lanes.isEmpty()) {
        table(lane.strict).remove(lane.signer);
      }
    }
  }

  /** Forgets the verdicts that are over the limit. */
  void trimMemory() {
    for (Node node; (node = shared.memory().surplus()) != null; ) {
      node.lane.graph.forget(node);
      update(node.lane);
    }
  }
}
