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

/** Holds the key states that are in use, and applies look-up answers and revocations to them. */
final class Lanes {
  /** The heap that one key state takes. It is counted because one forged message can create one. */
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

  /** Finds or creates a key state. Pass it to {@link #update} before releasing the lock. */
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

  private List<Lane> lanes(Function<Map<String, Map<KeyId, Lane>>, Stream<Map<KeyId, Lane>>> part) {
    return Stream.of(splicedLanes, strictLanes)
        .flatMap(part)
        .flatMap(byKey -> byKey.values().stream())
        .toList();
  }

  /**
   * Reads the key's current terms and applies them. This must precede every verdict.
   *
   * @return the key, or null if it must be looked up first
   * @throws VerificationException if the key cannot be used; its waiting messages have then failed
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

  /** As {@link #consult(Lane)}, but requests any look-up that is needed and does not throw. */
  void consultOrPark(Lane lane) {
    try {
      if (consult(lane) == null) {
        park(lane);
      }
    } catch (VerificationException e) {
      // The key's waiting messages have already failed with this exception.
    }
  }

  Parking.Spot park(Lane lane) {
    if (lane.parked == null) {
      lane.parked = parking.park(lane);
      keys.lookUp(lane.signer, lane.keyId);
    }
    return lane.parked;
  }

  /** Applies a look-up's answer to the signer's parked keys, and resumes those that it covers. */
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

  /** Revokes one of a signer's keys, or all of them if the id is null. */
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

  /** Reschedules a key state that may have changed, and drops it if it holds nothing. */
  void update(Lane lane) {
    schedule.update(lane);
    if (lane.isFree() && lane.graph.isEmpty()) {
      Map<KeyId, Lane> lanes = table(lane.strict).get(lane.signer);
      if (lanes != null && lanes.remove(lane.keyId, lane) && lanes.isEmpty()) {
        table(lane.strict).remove(lane.signer);
      }
    }
  }

  /** Forgets the least recently used verdicts until the cache is within its limit. */
  void trimMemory() {
    for (Node node; (node = shared.memory().surplus()) != null; ) {
      node.lane.graph.forget(node);
      update(node.lane);
    }
  }
}
