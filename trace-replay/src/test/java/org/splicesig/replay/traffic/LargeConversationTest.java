package org.splicesig.replay.traffic;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.splicesig.replay.Rows;
import org.splicesig.replay.result.Stage;

/** Holds the indexed traffic to a plain reference, and counts its steps. */
class LargeConversationTest {
  private static final StatelessRandom RNG = new StatelessRandom(7);
  private static final long SECOND = 1_000_000_000;

  /** Rooms of several sizes, with mail, logins, a few busy users and one large domain. */
  private static Rows rooms(Random random) {
    int users = 40 + random.nextInt(100);
    int seconds = 100 << random.nextInt(10);
    int tick = random.nextBoolean() ? 1 : 600;
    Rows rows = new Rows().ticking(tick).chat(0, "0@d0", "0");
    for (int i = 0; i < 400; i++) {
      int at = random.nextInt(seconds) / tick * tick;
      int user = random.nextInt(random.nextBoolean() ? users : 4);
      String id = user + "@d" + Integer.numberOfTrailingZeros(user + 1);
      switch (random.nextInt(12)) {
        case 0 -> rows.login(at, id);
        case 1, 2 -> rows.logoff(at, id);
        case 3 -> rows.mail(at, id, "1@d1", "2@d0", "3@d2");
        default -> rows.chat(at, id, "" + random.nextInt(1 + random.nextInt(3)));
      }
    }
    return rows;
  }

  private static List<Function<IndexedTrace, Homes>> placements() {
    return List.of(
        Homes::byDomain,
        trace -> Homes.dealt(trace, 1, RNG),
        trace -> Homes.dealt(trace, 2, RNG),
        trace -> Homes.dealt(trace, 8, RNG),
        trace -> Homes.dealt(trace, 60, RNG),
        trace -> Homes.around(trace, 4, 30, RNG));
  }

  /** Looks at every session of every reader. */
  private static Map<Integer, Long> reference(
      IndexedTrace trace, Homes homes, long row, long copy) {
    Map<Integer, Long> onlineAt = new LinkedHashMap<>();
    int sender = trace.sender(row);
    long now = trace.times.of(row);
    if (homes.servers() == 1) {
      onlineAt.put(0, Post.NEVER);
    }
    for (int i = 0; i < trace.countOf(trace.readers(row)); i++) {
      int user = trace.reader(trace.readers(row), i);
      if (homes.servers() == 1 ? user != sender : homes.of(user, copy) != homes.of(sender, copy)) {
        long at = Post.NEVER;
        for (long n = trace.presence.sessions(user) - 1; n >= 0; n--) {
          long session = trace.presence.firstSession(user) + n;
          at = trace.presence.end(session) < now ? at : trace.presence.start(session);
        }
        onlineAt.merge(homes.of(user, copy), Math.max(now, at), Math::min);
      }
    }
    return onlineAt;
  }

  @Test
  void findsWhatLookingAtEveryReaderFinds() throws IOException {
    for (int seed = 0; seed < 20; seed++) {
      Random random = new Random(seed);
      IndexedTrace trace = new IndexedTrace(rooms(random), seed % 3 == 0 ? SECOND : Long.MAX_VALUE);
      for (Function<IndexedTrace, Homes> placement : placements()) {
        Homes homes = placement.apply(trace);
        int only = random.nextInt(homes.servers());
        DestinationFinder all = new DestinationFinder(trace, homes, DestinationFinder.ANY);
        DestinationFinder one = new DestinationFinder(trace, homes, only);
        for (int i = 0; i < 300; i++) {
          long row = random.nextLong(trace.messages());
          long copy = random.nextLong();
          int home = homes.of(trace.sender(row), copy);
          Map<Integer, Long> expected = reference(trace, homes, row, copy);
          int[] servers = all.find(row, copy, home);
          all.findTimes();
          assertEquals(
              List.copyOf(expected.entrySet()),
              Arrays.stream(servers)
                  .mapToObj(server -> Map.entry(server, all.onlineAt(server)))
                  .toList(),
              "seed " + seed);
          assertEquals(expected.containsKey(only), one.reaches(row, copy), "seed " + seed);
          if (expected.containsKey(only)) {
            assertEquals(1, one.find(row, copy, home).length);
            one.findTimes();
            assertEquals(expected.get(only), one.onlineAt(only), "seed " + seed);
          }
        }
        assertTrue(trace.conversationIndex(homes).steps > 0, "seed " + seed);
      }
    }
  }

  /** Plays every copy of a steady sample by itself, row by row, and then sorts them. */
  private static List<List<Long>> playedOneByOne(Traffic traffic) {
    Window window = traffic.window();
    long period = window.nanos();
    long slice = Math.min(traffic.nanos(), period);
    List<List<Long>> posts = new ArrayList<>();
    for (long number = 0; number < traffic.copies(); number++) {
      long round = number / (period / slice);
      long shift = round == 0 ? 0 : RNG.named("shifts").below(2 * period, round, 0);
      long origin = window.start() + (shift + number % (period / slice) * slice) % period;
      for (long lap = 0; lap <= traffic.nanos() / period + 1; lap++) {
        for (long row = window.from(); row < window.to(); row++) {
          long at = traffic.indexedTrace().times.of(row) + lap * period - origin;
          long copy = lap == 0 ? number : StatelessRandom.mix(number, lap);
          if (at >= 0 && at < traffic.nanos()) {
            posts.add(List.of(at, StatelessRandom.mix(copy, row)));
          }
        }
      }
    }
    posts.sort(Comparator.comparing(post -> post.get(0)));
    return posts;
  }

  @Test
  void mergesWhatPlayingEachCopyGives() throws IOException {
    for (int seed = 0; seed < 40; seed++) {
      Random random = new Random(seed);
      IndexedTrace trace = new IndexedTrace(rooms(random), Long.MAX_VALUE);
      Window window = Window.busiest(trace, 60 * SECOND);
      long nanos = (SECOND / 50) << random.nextInt(14);
      int copies = 1 + random.nextInt((int) Math.min(8_000, 1_000 * SECOND / nanos));
      Traffic traffic =
          new Traffic(trace, Homes.dealt(trace, 3, RNG), window, copies, 1, nanos, true, RNG);
      List<List<Long>> merged = new ArrayList<>();
      traffic.all().forEach(post -> merged.add(List.of(post.at(), post.id())));
      assertEquals(playedOneByOne(traffic), merged, "seed " + seed);
    }
  }

  /** Returns the users placed and the nodes looked at, for each message of a room's trial. */
  private static double steps(
      IndexedTrace trace, Homes homes, Function<Traffic, Source<Post>> part) {
    long[] placed = {0};
    Homes counting =
        new Homes(
            homes.servers(),
            homes.domains(),
            (user, copy) -> {
              placed[0]++;
              return homes.of(user, copy);
            });
    // Each copy has about one message, so nothing learned about a copy can be used again.
    Window whole = Window.whole(trace);
    Traffic traffic =
        new Traffic(trace, counting, whole, 10_000, 1, (long) (1e9 / whole.rate()), true, RNG);
    part.apply(traffic).forEach(post -> {}); // Builds the index.
    placed[0] = -trace.conversationIndex(homes).steps;
    long[] posts = {0};
    part.apply(traffic).forEach(post -> posts[0]++);
    return (double) (placed[0] + trace.conversationIndex(homes).steps) / posts[0];
  }

  /**
   * Two members talk for a long time, and then everybody writes once. The last has a domain alone.
   */
  private static IndexedTrace room(int members, double gapSeconds) throws IOException {
    Rows rows = new Rows();
    for (int i = 0; i < members; i++) {
      rows.chat(i * gapSeconds, i % 2 + "@d" + i % 2, "room");
      rows.chat(
          (members + i) * gapSeconds, i + (i == members - 1 ? "@last" : "@d" + i % 4), "room");
    }
    return new IndexedTrace(rows, Long.MAX_VALUE);
  }

  /** The steps that do grow are those of a binary search. */
  @Test
  void aHundredTimesTheMembersTakeUnderTwiceTheSteps() throws IOException {
    List<Function<Traffic, Source<Post>>> parts =
        List.of(
            Traffic::all,
            traffic -> traffic.at(0, Stage.SIGNING),
            traffic -> traffic.at(0, Stage.VERIFYING));
    // Everybody is online, some are, or nobody but the writer is.
    for (double gapSeconds : new double[] {0.001, 1, 200}) {
      IndexedTrace small = room(200, gapSeconds);
      IndexedTrace large = room(20_000, gapSeconds);
      for (Function<IndexedTrace, Homes> placement : placements().subList(0, 4)) {
        for (Function<Traffic, Source<Post>> part : parts) {
          double few = steps(small, placement.apply(small), part);
          double many = steps(large, placement.apply(large), part);
          assertTrue(many < 2 * few, few + " steps grew to " + many);
        }
      }
    }
  }
}
