package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.verify.Verdicts.drain;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.submit;
import static org.splicesig.verify.Verdicts.verdict;

import java.security.Security;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.openjdk.jol.info.GraphStats;
import org.splicesig.ManualTime;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.SignException;
import org.splicesig.SignQueue;
import org.splicesig.StandaloneVerifier;
import org.splicesig.UndecidedException;
import org.splicesig.Verified;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;

/**
 * Invariant 5, by walking all that a queue can reach: under random submitting, cancelling,
 * deferring and closing, it holds no more than its limit, and its own count is no less than that.
 */
class RetainedHeapTest {
  private static final long LIMIT = 512 << 10;

  /** What is admitted last, and the tables whose arrays do not shrink. */
  private static final long SLACK = 48 << 10;

  static {
    System.setProperty("jol.magicFieldOffset", "true"); // To see into records and lambdas.
    System.setProperty("jol.skipDynamicAttach", "true");
    System.setProperty("jol.skipHotspotSAAttach", "true");
  }

  private final CountingKey key = new CountingKey("a");
  private final TrustStore trust = new TrustStore().add("a", key);

  /**
   * Leaves out what belongs to the JVM: the classes in its enum maps, and its digests' provider.
   */
  private static long size(Object queue) {
    Object jvm =
        List.of(
            RejectedException.Reason.class,
            UndecidedException.Reason.class,
            SignException.Reason.class,
            Security.getProvider("SUN"));
    return GraphStats.parseInstance(queue, jvm).totalSize()
        - GraphStats.parseInstance(jvm).totalSize();
  }

  /** Ends a future in one of the ways that callers do. */
  private static void giveUp(CompletableFuture<?> future, Random random) {
    switch (random.nextInt(3)) {
      case 0 -> future.cancel(false);
      case 1 -> future.completeExceptionally(new TimeoutException());
      default -> future.complete(null);
    }
  }

  private static void giveUpSome(List<CompletableFuture<?>> futures, Random random) {
    double share = List.of(0.1, 0.7, 0.95, 1.0).get(random.nextInt(4));
    futures.stream().filter(each -> random.nextDouble() < share).forEach(f -> giveUp(f, random));
    futures.removeIf(CompletableFuture::isDone);
  }

  @ParameterizedTest
  @CsvSource({"1, false", "2, false", "3, false", "1, true", "3, true"})
  void aVerifyingQueue(int seed, boolean withBundles) {
    Random random = new Random(seed);
    Forge forge = new Forge("a", key);
    List<Item> items = new ArrayList<>(forge.chain(20, true));
    for (int i = 0; i < List.of(10, 100, 500).get(seed - 1); i++) {
      Item item = random.nextBoolean() ? forge.genuine(i % 9, 9 + i % 7) : forge.forged(i % 9);
      items.add(item);
      items.add(item.edit(signature -> signature.removeSplices(0)));
    }
    VerifyQueue queue =
        stepped(trust)
            .capacity(1 << 20, LIMIT / 2)
            .intake(1 << 20, LIMIT / 2)
            .rememberedEntries(1)
            .build();
    long empty = size(queue);
    long peak = 0;
    List<CompletableFuture<?>> futures = new ArrayList<>();
    for (int round = 0; round < 10; round++) {
      int tags = random.nextInt(3);
      int peers = 1 + random.nextInt(40);
      for (int i = random.nextInt(3000); i > 0; i--) {
        String[] names = new String[tags];
        Arrays.setAll(names, t -> "tag " + random.nextInt(t == 0 ? 5 : 1 << 30));
        VerifyQueue peer = queue.forPeer("peer " + random.nextInt(peers));
        Submission next =
            withBundles && random.nextBoolean()
                ? Bundled.packed(
                    random
                        .ints(1 + random.nextInt(6), 0, items.size())
                        .mapToObj(items::get)
                        .toList())
                : items.get(random.nextInt(items.size()));
        futures.add(next.submitTo(peer, names));
      }
      key.checks.clear();
      long held = size(queue) - empty;
      peak = Math.max(peak, held);
      assertTrue(held <= LIMIT + SLACK, "seed " + seed + " holds " + held);

      giveUpSome(futures, random);
      if (random.nextInt(4) == 0) {
        queue.forceTag("tag " + random.nextInt(5));
        drain(queue);
      }
      queue.process(); // Or verdicts would wait to be delivered, with their callers' exceptions.
      key.checks.clear();
      held = size(queue) - empty;
      long counted = queue.stats().depthBytes();
      assertTrue(held <= counted + SLACK, "seed " + seed + " holds " + held + " for " + counted);
    }
    assertTrue(peak > LIMIT / 2, "the queue held at most " + peak);
    queue.close(random.nextBoolean() ? Duration.ZERO : Duration.ofMinutes(1));
    key.checks.clear();
    assertTrue(futures.stream().allMatch(CompletableFuture::isDone));
    assertEquals(0, queue.stats().depthBytes());
    assertTrue(size(queue) - empty <= SLACK);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 50})
  void bundlesAreCountedWithTheirDecidedParts(int decided) {
    Forge forge = new Forge("a", key);
    Item known = forge.genuine();
    VerifyQueue queue = stepped(trust).build();
    assertEquals("valid", Verdicts.verify(queue, known));
    List<Item> parts = new ArrayList<>(Collections.nCopies(decided, known));
    parts.add(forge.genuine());
    parts.add(new Forge("a", new CountingKey("unknown")).genuine());
    Bundled list = Bundled.packed(parts);
    long empty = size(queue);
    List<CompletableFuture<?>> futures = new ArrayList<>();
    for (int i = 0; i < 2000 / decided; i++) {
      futures.add(list.submitTo(queue));
    }
    long held = size(queue) - empty;
    long counted = queue.stats().depthBytes();
    assertTrue(counted / 2 < held && held <= counted, "it holds " + held + " for " + counted);

    futures.forEach(future -> future.cancel(false));
    assertTrue(size(queue) - empty <= SLACK);
    assertTrue(size(List.of(queue, futures)) - empty <= SLACK + 200L * futures.size());
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void aSigningQueue(int seed) throws Exception {
    Random random = new Random(seed);
    ManualTime time = new ManualTime(Verdicts.START);
    List<Runnable> seals = new ArrayList<>();
    SignQueue queue =
        SignQueue.builder(answeringLater(seals))
            .stepped()
            .timeSource(time)
            .capacity(1 << 20, LIMIT)
            .streams(16, LIMIT)
            .epochLength(8)
            .build();
    long empty = size(queue);
    long peak = 0;
    List<CompletableFuture<?>> futures = new ArrayList<>();
    Map<Message, CompletableFuture<byte[]>> sample = new HashMap<>();
    for (int round = 0; round < 16; round++) {
      for (int i = random.nextInt(2500); i > 0; i--) {
        Message message = Message.of(round + " " + i);
        CompletableFuture<byte[]> signed =
            round % 2 == 0 ? queue.sign(message) : queue.sign(message, "s" + random.nextInt(500));
        futures.add(signed);
        if (i % 10 == 0) {
          sample.put(message, signed);
        }
      }
      time.advance(Duration.ofMillis(random.nextInt(5) == 0 ? 4000 : 50));
      while (queue.process()) {}
      long held = size(queue) - empty;
      peak = Math.max(peak, held);
      assertTrue(held <= LIMIT + SLACK, "seed " + seed + " holds " + held);

      giveUpSome(futures, random);
      assertEquals(futures.size(), queue.stats().depth());
      while (!seals.isEmpty() && random.nextBoolean()) {
        while (queue.process()) {}
        seals.remove(random.nextInt(seals.size())).run();
      }
      while (queue.process()) {}
      key.checks.clear();
      held = size(queue) - empty;
      long counted = queue.stats().depthBytes();
      assertTrue(held <= counted + SLACK, "seed " + seed + " holds " + held + " for " + counted);
    }
    assertTrue(peak > LIMIT / 2, "the queue held at most " + peak);
    queue.close(Duration.ZERO);
    assertTrue(futures.stream().allMatch(CompletableFuture::isDone));
    assertEquals(0, queue.stats().depthBytes());
    assertTrue(size(queue) - empty <= SLACK);

    sample.values().removeIf(each -> each.isCompletedExceptionally() || each.join() == null);
    assertFalse(sample.isEmpty());
    for (var signed : sample.entrySet()) {
      new StandaloneVerifier(trust).verify("a", signed.getKey(), signed.getValue().join());
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 40, 700})
  void aSigningQueueOfListsUpTo(int longest) {
    Random random = new Random(longest);
    ManualTime time = new ManualTime(Verdicts.START);
    List<Runnable> seals = new ArrayList<>();
    SignQueue queue =
        SignQueue.builder(answeringLater(seals))
            .stepped()
            .timeSource(time)
            .capacity(1 << 20, LIMIT)
            .maxBatch(256)
            .sealsInFlight(16)
            .streams(16, LIMIT)
            .build();
    long empty = size(queue);
    long peak = 0;
    List<CompletableFuture<?>> futures = new ArrayList<>();
    for (int round = 0; round < 3; round++) {
      while (queue.stats().depthBytes() < LIMIT) {
        MessageList list = MessageList.ofDigests(new byte[32 * (1 + random.nextInt(longest))]);
        futures.add(queue.signBundle(list, "s" + random.nextInt(50)));
      }
      for (int step = 0; step < 20; step++) {
        time.advance(Duration.ofMillis(50));
        while (queue.process()) {}
        if (step == 15 || step == 19) {
          key.checks.clear();
          long held = size(queue) - empty;
          long counted = queue.stats().depthBytes();
          peak = Math.max(peak, held);
          assertTrue(held <= counted + SLACK, "it holds " + held + " for " + counted);
          giveUpSome(futures, random);
        }
        if (step > 15 && !seals.isEmpty()) {
          seals.remove(random.nextInt(seals.size())).run();
        }
      }
    }
    assertTrue(peak > LIMIT / 4, "the queue held at most " + peak);
    queue.close(Duration.ZERO);
    assertTrue(futures.stream().allMatch(CompletableFuture::isDone));
    assertEquals(0, queue.stats().depthBytes());
    assertTrue(size(queue) - empty <= SLACK);
  }

  /** It keeps every future that it has not answered, as a hung client of a key service would. */
  private Sealer answeringLater(List<Runnable> seals) {
    CountingKey sealing = key;
    return Sealer.of(
        sealing,
        data -> {
          CompletableFuture<byte[]> seal = new CompletableFuture<>();
          seals.add(() -> seal.complete(sealing.seal(data)));
          return seal;
        });
  }

  @Test
  void aMillionCancelledVerificationsLeaveNothingBesideOneThatWaits() {
    Item item = new Forge("a", key).genuine();
    byte[] signature = item.bytes();
    VerifyQueue queue = stepped(trust).build();
    CompletableFuture<Verified> kept = submit(queue, item, "kept");
    VerifyStats before = queue.stats();
    long held = size(queue);
    for (int round = 0; round < 100; round++) {
      VerifyQueue peer = queue.forPeer("peer " + round);
      String tag = "stream " + round;
      Stream.generate(() -> peer.submit("a", item.message(), signature, tag))
          .limit(10_000)
          .toList()
          .forEach(future -> future.cancel(false));
    }
    assertEquals(1_000_000, queue.stats().cancelled());
    assertEquals(before.depthBytes(), queue.stats().depthBytes());
    assertTrue(size(queue) - held < 4096);
    assertEquals("waiting", verdict(kept));
    queue.close();
    assertEquals("valid", verdict(kept));
  }

  @Test
  void aMillionSigningsThatAreCancelledOnAStalledKeyLeaveItsRoomFree() {
    ManualTime time = new ManualTime(Verdicts.START);
    SignQueue queue =
        SignQueue.builder(answeringLater(new ArrayList<>()))
            .stepped()
            .timeSource(time)
            .capacity(5_000, 64 << 20)
            .build();
    long empty = size(queue);
    Message message = Message.of("m");
    for (int round = 0; round < 200; round++) {
      List<CompletableFuture<byte[]>> call =
          Stream.generate(() -> queue.sign(message)).limit(5_000).toList();
      assertTrue(call.stream().noneMatch(CompletableFuture::isDone), "none is refused");
      queue.process();
      call.forEach(future -> future.cancel(false));
      time.advance(Duration.ofMillis(500));
    }
    queue.process();
    assertEquals(1_000_000, queue.stats().cancelled());
    assertEquals(0, queue.stats().depthBytes());
    assertTrue(size(queue) - empty <= SLACK);
  }

  @Test
  void aCallbackThatTriesAgainFindsTheRoomFree() {
    SignQueue queue =
        SignQueue.builder(SigningKey.generate()).stepped().capacity(1, 1 << 20).build();
    CompletableFuture<byte[]> first = queue.sign(Message.of("m"));
    CompletableFuture<byte[]> second = first.exceptionallyCompose(e -> queue.sign(Message.of("m")));
    first.completeExceptionally(new TimeoutException());
    queue.close();
    assertTrue(second.join().length > 0);
  }
}
