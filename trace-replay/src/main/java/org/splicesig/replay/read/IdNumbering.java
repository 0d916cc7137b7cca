package org.splicesig.replay.read;

import static java.nio.charset.StandardCharsets.UTF_8;

import it.unimi.dsi.fastutil.longs.Long2IntOpenHashMap;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.commons.codec.digest.MurmurHash3;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.trace.Event;
import org.splicesig.replay.trace.TraceException;

/**
 * Numbers users and conversations by 64-bit hashes, so that no id's text is kept. With the maximum
 * of 5 million ids, fewer than one trace in a million has a collision.
 */
final class IdNumbering {
  private static final String FEWER =
      "Check that the column is not an id of each message, or use a part of the trace.";

  private final Long2IntOpenHashMap users = new Long2IntOpenHashMap();
  private final Long2IntOpenHashMap conversations = new Long2IntOpenHashMap();
  private final Map<String, String> distinctDomains = new HashMap<>();
  final LongArrayList fingerprints = new LongArrayList();
  final List<@Nullable String> domains = new ArrayList<>();

  int user(String id) throws TraceException {
    if (id.isEmpty()) {
      return Event.NONE;
    }
    long hash = hash(id);
    int user = number(users, hash, "user");
    if (user == fingerprints.size()) {
      String domain = Ids.domain(Numbers.narrow(id));
      fingerprints.add(hash);
      domains.add(domain == null ? null : distinctDomains.computeIfAbsent(domain, same -> same));
      Limits.refusePast(Limits.DOMAINS, distinctDomains.size(), "domain", FEWER);
    }
    return user;
  }

  /** Returns the numbers of some users, without repeats. */
  int[] users(List<String> ids) throws TraceException {
    int[] numbers = ids.isEmpty() ? Spool.NOBODY : new int[ids.size()];
    for (int i = 0; i < numbers.length; i++) {
      numbers[i] = user(ids.get(i));
    }
    return numbers.length < 2 ? numbers : IntStream.of(numbers).distinct().toArray();
  }

  int conversation(String id) throws TraceException {
    return id.isEmpty() ? Event.NONE : number(conversations, hash(id), "conversation");
  }

  int conversations() {
    return conversations.size();
  }

  private static int number(Long2IntOpenHashMap numbers, long hash, String noun)
      throws TraceException {
    int number = numbers.getOrDefault(hash, Event.NONE);
    if (number == Event.NONE) {
      number = numbers.size();
      Limits.refusePast(Limits.IDS, number + 1, noun, FEWER);
      numbers.put(hash, number);
    }
    return number;
  }

  private static long hash(String id) {
    return MurmurHash3.hash128x64(Numbers.narrow(id).getBytes(UTF_8))[0];
  }
}
