package org.splicesig.threshold.store;

import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * What a party has stored about its peers, by their numbers. Immutable.
 *
 * @param pardons how many interrupted checks were forgiven, for each peer that has had any
 * @param checking the peers that were in a secret check when this was written
 */
public record BanRecord(Set<Integer> banned, Map<Integer, Integer> pardons, Set<Integer> checking) {
  static final BanRecord EMPTY = new BanRecord(Set.of(), Map.of(), Set.of());

  public BanRecord {
    banned = Set.copyOf(banned);
    pardons = Map.copyOf(pardons);
    checking = Set.copyOf(checking);
  }

  int pardonsOf(int peer) {
    return pardons.getOrDefault(peer, 0);
  }

  BanRecord withChecking(Set<Integer> peers) {
    return new BanRecord(banned, pardons, peers);
  }

  /** Unites the bans and takes the higher pardon counts. Both only grow, so age is irrelevant. */
  BanRecord merge(BanRecord other) {
    Set<Integer> allBans = new HashSet<>(banned);
    allBans.addAll(other.banned);
    Map<Integer, Integer> mostPardons = new HashMap<>(pardons);
    other.pardons.forEach((peer, count) -> mostPardons.merge(peer, count, Math::max));
    return new BanRecord(allBans, mostPardons, checking);
  }
}
