package org.splicesig.replay.traffic;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.replay.traffic.Post.NEVER;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.splicesig.replay.Rows;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.trace.WaveTrace;

class TrafficTest {
  private static final StatelessRandom DICE = new StatelessRandom(7);
  private static final long SECOND = 1_000_000_000;

  private static IndexedTrace indexedTrace(Trace trace) throws IOException {
    return new IndexedTrace(trace, Long.MAX_VALUE);
  }

  private static List<Post> all(Source<Post> source) {
    List<Post> posts = new ArrayList<>();
    for (Post post; (post = source.next()) != null; ) {
      posts.add(post);
    }
    return posts;
  }

  private static Traffic dealt(IndexedTrace indexedTrace, int servers, double copies) {
    return Traffic.once(
        indexedTrace,
        Homes.dealt(indexedTrace, servers, DICE),
        Window.whole(indexedTrace),
        copies,
        DICE);
  }

  /** Writes each post as its time, its home and when each destination needs it. */
  private static List<String> told(IndexedTrace indexedTrace, double speed) {
    Homes homes = Homes.byDomain(indexedTrace);
    Window whole = Window.whole(indexedTrace);
    Traffic traffic =
        new Traffic(
            indexedTrace, homes, whole, 1, speed, (long) (whole.nanos() / speed), false, DICE);
    List<String> lines = new ArrayList<>();
    for (Post post : all(traffic.all())) {
      Map<String, Object> needs = new TreeMap<>();
      for (int i = 0; i < post.to().length; i++) {
        long at = post.neededAt()[i];
        needs.put(homes.name(post.to()[i]), at == Post.NEVER ? "never" : at / 1e9);
      }
      lines.add(post.at() / 1e9 + " " + homes.name(post.home()) + " " + needs);
    }
    return lines;
  }

  @Test
  void goesOnceToEachOtherServerOfAConversation() throws IOException {
    Rows rows =
        new Rows().chat(0, "1@a", "r").chat(1, "2@a", "r").chat(2, "3@b", "r").chat(3, "4@b", "r");
    rows.chat(4, "5@c", "alone").mail(5, "1@a", "2@a", "5@c");
    assertEquals(
        List.of(
            "0.0 a {b=0.0}",
            "1.0 a {b=1.0}",
            "2.0 b {a=2.0}",
            "3.0 b {a=3.0}",
            "4.0 c {}",
            "5.0 a {c=5.0}"),
        told(indexedTrace(rows), 1));
  }

  @Test
  void oneServiceVerifiesEachMessageOnceForReadersOtherThanItsSender() throws IOException {
    Rows rows = new Rows().chat(0, "a", "r").chat(100, "b", "r").chat(110, "c", "r");
    rows.chat(120, "a", "alone").mail(130, "a", "a").mail(140, "a", "a", "b").chat(300, "c", "r");
    Traffic traffic = dealt(indexedTrace(rows), 1, 1);
    assertEquals(7, all(traffic.at(0, Stage.SIGNING)).size());
    for (Source<Post> source : List.of(traffic.all(), traffic.at(0, Stage.VERIFYING))) {
      List<Post> posts = all(source);
      posts.forEach(post -> assertArrayEquals(new int[] {0}, post.to()));
      assertArrayEquals(
          new long[] {40 * SECOND, 100 * SECOND, 110 * SECOND, NEVER, NEVER, 140 * SECOND, NEVER},
          posts.stream().mapToLong(post -> post.neededAt()[0]).toArray());
    }
  }

  private static Rows letters() {
    Rows rows = new Rows().mail(0, "1@a", "2@b").mail(150, "1@a", "2@b").mail(200, "2@b", "3@c");
    return rows.mail(260, "1@a", "2@b").mail(261, "1@a", "2@b");
  }

  @Test
  void readersAreOnlineForAMinuteAroundTheirMessages() throws IOException {
    assertEquals(
        List.of(
            "0.0 a {b=140.0}",
            "150.0 a {b=150.0}",
            "200.0 b {c=never}",
            "260.0 a {b=260.0}",
            "261.0 a {b=never}"),
        told(indexedTrace(letters()), 1));
  }

  @Test
  void neitherSpeedNorShorterGapsChangeWhoIsOnline() throws IOException {
    assertEquals(
        List.of(
            "0.0 a {b=14.0}",
            "15.0 a {b=15.0}",
            "20.0 b {c=never}",
            "26.0 a {b=26.0}",
            "26.1 a {b=never}"),
        told(indexedTrace(letters()), 10));
    IndexedTrace shortened = new IndexedTrace(letters(), 2 * SECOND);
    assertEquals(
        List.of(
            "0.0 a {b=2.0}",
            "2.0 a {b=2.0}",
            "4.0 b {c=never}",
            "6.0 a {b=6.0}",
            "7.0 a {b=never}"),
        told(shortened, 1));
    assertEquals(3, shortened.shortened());
  }

  @Test
  void loginsAndLogoffsAddToTheMinutes() throws IOException {
    Rows rows = new Rows().mail(0, "1@a", "2@b").logoff(1, "2@b").mail(2, "1@a", "2@b");
    rows.mail(200, "2@b", "1@a").logoff(210, "2@b").mail(220, "1@a", "2@b");
    rows.login(500, "2@b").login(600, "2@b").mail(900, "1@a", "2@b");
    assertEquals(
        List.of(
            "0.0 a {b=0.0}",
            "2.0 a {b=140.0}",
            "200.0 b {a=200.0}",
            "220.0 a {b=500.0}",
            "900.0 a {b=900.0}"),
        told(indexedTrace(rows), 1));
  }

  @Test
  void onACoarseClockWritersAreOnlineAroundTheirSpreadMessages() throws IOException {
    Rows rows = new Rows().ticking(3_600);
    for (int i = 0; i < 200; i++) {
      rows.chat(0, "" + i % 2, "r");
    }
    List<Post> posts = all(dealt(indexedTrace(rows), 2, 1).all());
    assertEquals(
        posts.stream().map(Post::at).toList(),
        posts.stream().map(post -> post.neededAt()[0]).toList());
  }

  @Test
  void copiesOfOnePairJoinEveryPairOfServers() throws IOException {
    List<Post> posts = all(dealt(indexedTrace(new Rows().mail(0, "a", "b")), 7, 2_000).all());
    assertEquals(
        7 * 6, posts.stream().map(post -> post.home() + ">" + post.to()[0]).distinct().count());
  }

  @Test
  void spreadsTiesOverTheirTick() throws IOException {
    Rows rows = new Rows().ticking(1);
    for (int second : new int[] {0, 0, 0, 0, 1, 5, 5}) {
      rows.mail(second, "1@a", "2@b");
    }
    IndexedTrace indexedTrace = indexedTrace(rows);
    assertEquals(
        List.of(0.0, 0.25, 0.5, 0.75, 1.0, 5.0, 5.5),
        all(dealt(indexedTrace, 2, 1).all()).stream().map(post -> post.at() / 1e9).toList());
    assertEquals(4, indexedTrace.ties());
  }

  @Test
  void aLoneWriterHasAWatchingReaderElsewhereInEveryCopy() throws IOException {
    for (String writer : new String[] {null, "solo"}) {
      List<Post> posts =
          all(
              dealt(indexedTrace(new Rows().chat(0, writer, null).chat(900, writer, null)), 3, 50)
                  .all());
      assertEquals(100, posts.size());
      for (Post post : posts) {
        assertEquals(1, post.to().length);
        assertNotEquals(post.home(), post.to()[0]);
        assertEquals(post.at(), post.neededAt()[0]);
      }
    }
  }

  @Test
  void aLargeConversationIsTheSameAsLookingAtEveryMember() throws IOException {
    Random random = new Random(3);
    Rows rows = new Rows().chat(0, "0", null);
    for (int i = 0; i < 2_000; i++) {
      rows.chat(random.nextDouble() * 50_000, "" + random.nextInt(200), null);
    }
    Traffic traffic = dealt(indexedTrace(rows), 5, 3);
    List<Post> posts = all(traffic.all());
    for (int server = 0; server < 5; server++) {
      List<String> expected = new ArrayList<>();
      for (Post post : posts) {
        for (int i = 0; i < post.to().length; i++) {
          if (post.to()[i] == server) {
            expected.add(post.id() + " " + post.neededAt()[i]);
          }
        }
      }
      List<Post> one = all(traffic.at(server, Stage.VERIFYING));
      assertEquals(
          expected, one.stream().map(post -> post.id() + " " + post.neededAt()[0]).toList());
      long online = one.stream().filter(post -> post.neededAt()[0] == post.at()).count();
      assertTrue(online > 500 && online < one.size() - 500, online + " of " + one.size());
    }
  }

  @Test
  void copiesMultiplyTheLoadInOrderWithNewIds() throws IOException {
    IndexedTrace indexedTrace = indexedTrace(WaveTrace.of(200, Duration.ofMinutes(10), 1));
    List<Post> one = all(dealt(indexedTrace, 8, 1).all());
    List<Post> many = all(dealt(indexedTrace, 8, 20).all());
    assertEquals(indexedTrace.messages(), one.size());
    assertEquals(20 * one.size(), many.size());
    assertEquals(many.size(), many.stream().map(Post::id).distinct().count());
    assertTrue(
        many.stream().map(Post::stream).distinct().count()
            >= 20 * one.stream().map(Post::stream).distinct().count());
    assertEquals(
        many.stream().map(Post::at).sorted().toList(), many.stream().map(Post::at).toList());
    // Unshifted, they would fall at the same times.
    assertTrue(many.stream().map(Post::at).distinct().count() > 0.99 * many.size());
    many.stream()
        .collect(Collectors.groupingBy(post -> post.at() / (100 * SECOND), Collectors.counting()))
        .forEach(
            (sixth, count) ->
                assertEquals(sixth < 6 ? many.size() / 6.0 : 0, count, many.size() / 40.0));
  }

  @Test
  void aSteadySampleHasTheRateOfItsCopies() throws IOException {
    IndexedTrace indexedTrace = indexedTrace(WaveTrace.of(500, Duration.ofMinutes(10), 1));
    Window window = Window.busiest(indexedTrace, 60 * SECOND);
    Homes homes = Homes.dealt(indexedTrace, 8, DICE);
    for (double[] load : new double[][] {{1e6, 0.002}, {300, 7}, {0.5, 6_000}}) {
      long nanos = (long) (load[1] * 1e9);
      List<Post> posts =
          all(new Traffic(indexedTrace, homes, window, load[0], 1, nanos, true, DICE).all());
      assertEquals(1, posts.size() / (load[0] * load[1] * window.rate()), 0.08);
      for (Post post : posts) {
        for (long at : post.neededAt()) {
          assertTrue((at == Post.NEVER ? nanos : at) - post.at() <= nanos / 3 && at >= post.at());
        }
      }
    }
  }

  @Test
  void findsTheBusiestWindow() throws IOException {
    Rows rows = new Rows();
    for (int at : new int[] {0, 30, 100, 110, 159, 160, 400}) {
      rows.mail(at, "a", "b");
    }
    assertEquals(
        new Window(2, 5, 100 * SECOND, 60 * SECOND),
        Window.busiest(indexedTrace(rows), 60 * SECOND));
  }

  @Test
  void longFilesKeepWhatSpillsToDisk() throws IOException {
    LongFile file = new LongFile();
    for (long i = 0; i < 600_000; i++) {
      file.add(3 * i);
    }
    assertEquals(3 * 599_999, file.get(599_999));
    assertEquals(262_144, file.search(0, file.size(), 3 * 262_144 - 1));
  }
}
