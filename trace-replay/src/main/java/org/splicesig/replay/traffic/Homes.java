package org.splicesig.replay.traffic;

import it.unimi.dsi.fastutil.ints.IntArrays;
import java.math.BigInteger;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.Trace;

/**
 * Each user's server, in each copy of a trace. Servers are numbered from 0.
 *
 * @param domains the servers' names, or none if users are assigned at random
 */
public record Homes(int servers, List<String> domains, Placement placement) {
  /** Gives a user's server in one copy. */
  public interface Placement {
    int server(int user, long copy);
  }

  public int of(int user, long copy) {
    return placement.server(user, copy);
  }

  /** Returns a domain, or a phrase such as "server 2". Either can stand alone in a sentence. */
  public String name(int server) {
    return isRandom() ? "server " + (server + 1) : domains.get(server);
  }

  /**
   * Returns whether one service takes all the traffic. No message then crosses servers, so the
   * service itself is each message's one destination, and verifies it for the sender's readers.
   */
  public boolean isOneService() {
    return servers == 1;
  }

  /** Returns whether users are assigned at random, so that more copies even out the load. */
  public boolean isRandom() {
    return domains.isEmpty();
  }

  /**
   * Assigns shuffled users to servers in rounds, with a new start and stride for each round and
   * copy. Unlike independent draws, that cannot put all the users of a small trace on one server.
   */
  public static Homes dealt(IndexedTrace indexedTrace, int servers, StatelessRandom rng) {
    Trace trace = indexedTrace.trace();
    int[] shuffled = IntStream.range(0, trace.users()).toArray();
    long[] keys =
        IntStream.of(shuffled)
            .mapToLong(u -> StatelessRandom.mix(rng.seed(), trace.fingerprint(u)))
            .toArray();
    IntArrays.quickSort(shuffled, (a, b) -> Long.compare(keys[a], keys[b]));
    int[] place = new int[indexedTrace.users()];
    place[indexedTrace.reader()] = 1; // Same round as the writer, so on another server.
    for (int i = 0; i < shuffled.length; i++) {
      place[shuffled[i]] = i;
    }
    int[] strides =
        IntStream.rangeClosed(1, servers)
            .filter(n -> BigInteger.valueOf(n).gcd(BigInteger.valueOf(servers)).intValue() == 1)
            .toArray();
    return new Homes(
        servers,
        List.of(),
        (user, copy) -> {
          long draw = rng.below((long) servers * strides.length, copy, place[user] / servers);
          return (int) ((draw + (long) place[user] * strides[(int) (draw / servers)]) % servers);
        });
  }

  /**
   * Puts one user in every {@code share} on server 0, and the rest on its peers. Server 0 can then
   * have any number of peers, while only {@code share} times its own traffic is played.
   */
  public static Homes around(IndexedTrace indexedTrace, int share, int peers, StatelessRandom rng) {
    Homes groups = dealt(indexedTrace, share, rng);
    StatelessRandom spread = rng.named("peers");
    return new Homes(
        peers + 1,
        List.of(),
        (user, copy) -> groups.of(user, copy) == 0 ? 0 : 1 + (int) spread.below(peers, copy, user));
  }

  /** Returns a server for each domain in the users' ids, or null unless every id has one. */
  public static @Nullable Homes byDomain(IndexedTrace indexedTrace) {
    Trace trace = indexedTrace.trace();
    Map<String, Integer> numbers = new TreeMap<>();
    for (int user = 0; user < trace.users(); user++) {
      String domain = trace.domain(user);
      if (domain == null) {
        return null;
      }
      numbers.put(domain, 0);
    }
    if (indexedTrace.watched() > 0) {
      return null;
    }
    List<String> names = List.copyOf(numbers.keySet());
    IntStream.range(0, names.size()).forEach(server -> numbers.put(names.get(server), server));
    int[] homes =
        IntStream.range(0, trace.users())
            .map(user -> numbers.getOrDefault(trace.domain(user), 0))
            .toArray();
    return new Homes(names.size(), names, (user, copy) -> homes[user]);
  }
}
