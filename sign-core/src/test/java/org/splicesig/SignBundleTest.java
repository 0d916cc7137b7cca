package org.splicesig;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.Bundles.assertSigned;
import static org.splicesig.Bundles.list;
import static org.splicesig.Signing.KEY;
import static org.splicesig.Signing.START;
import static org.splicesig.Signing.drain;
import static org.splicesig.Signing.failure;
import static org.splicesig.Signing.info;
import static org.splicesig.Signing.message;
import static org.splicesig.Signing.verify;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.proto.v1.Signature;

/** How the signing queue batches, splices and counts lists. */
class SignBundleTest {
  private final ManualTime time = new ManualTime(START);

  private SignQueue.Builder stepped() {
    return SignQueue.builder(KEY).stepped().timeSource(time);
  }

  private static List<Integer> sizes(List<Bundle.Part> parts) {
    return parts.stream().map(part -> part.range().size()).toList();
  }

  @ParameterizedTest
  @EnumSource
  void listsAndSingleMessagesShareABatch(SignMode mode) throws Exception {
    SignQueue queue = stepped().mode(mode).build();
    MessageList named = list(20).withContext("chat/post/v1");
    CompletableFuture<byte[]> before = queue.sign(message(0));
    CompletableFuture<byte[]> first = queue.signBundle(named, "s");
    CompletableFuture<byte[]> between = queue.sign(message(1), "s");
    CompletableFuture<byte[]> second = queue.signBundle(list(11));
    assertEquals(33, queue.stats().depth());
    drain(queue);

    boolean simple = mode == SignMode.SIMPLE;
    List<Bundle.Part> parts = assertSigned(named, first);
    assertEquals(simple ? Collections.nCopies(20, 1) : List.of(20), sizes(parts));
    assertEquals(mode == SignMode.SPLICED ? 2 : 1, parts.get(0).head().kind());
    assertEquals(
        List.of(simple ? new Bundle.Span(0, 1, true) : new Bundle.Span(20, 11, true)),
        assertSigned(list(11), second).get(0).spans());
    assertEquals("a", verify(KEY, message(0), before.getNow(null)).signer());
    assertEquals("a", verify(KEY, message(1), between.getNow(null)).signer());
    Map<Integer, Long> batches = simple ? Map.of(1, 33L) : Map.of(64, 1L);
    SignStats stats = queue.stats();
    assertEquals(batches, stats.batchSizes());
    assertEquals(
        new SignStats(33, Map.of(), 0, simple ? 33 : 1, 0, stats.batchSizes(), 0, 0), stats);
  }

  @Test
  void aListOfAnySizeAtAnyPlaceInItsBatch() throws Exception {
    SignQueue queue = stepped().build();
    for (int before = 1; before <= 9; before++) {
      for (int size = 1; size <= 9; size++) {
        for (int after : new int[] {0, 1, 6}) {
          CompletableFuture<byte[]> first = queue.signBundle(list(before));
          CompletableFuture<byte[]> second = queue.signBundle(list(size));
          IntStream.range(0, after).forEach(i -> assertFalse(queue.sign(message(i)).isDone()));
          drain(queue);
          assertEquals(before, Bundle.parse(first.join()).signatures(list(before)).size());
          assertEquals(size, Bundle.parse(second.join()).signatures(list(size)).size());
        }
      }
    }
  }

  @Test
  void listsAndSingleMessagesShareTheirStreamsSplices() throws Exception {
    SignQueue queue = stepped().build();
    CompletableFuture<byte[]> first = queue.signBundle(list(3), "a");
    drain(queue);
    CompletableFuture<byte[]> second = queue.sign(message(0), "b");
    drain(queue);
    assertArrayEquals(
        assertSigned(list(3), first).get(0).entryId(), Signing.history(second).previousEntryId());
    assertFalse(queue.sign(message(0)).isDone());
    drain(queue);

    CompletableFuture<byte[]> singleOfA = queue.sign(message(0), "a");
    List<CompletableFuture<byte[]>> lists =
        List.of(
            queue.signBundle(list(3), "a"),
            queue.signBundle(list(3)),
            queue.signBundle(list(3), "b"),
            queue.signBundle(list(3), "b"),
            queue.signBundle(list(3), "a"));
    CompletableFuture<byte[]> singleOfNone = queue.sign(message(0));
    drain(queue);
    List<List<Integer>> spliced = new ArrayList<>();
    for (CompletableFuture<byte[]> signed : lists) {
      spliced.add(assertSigned(list(3), signed).get(0).splicedIndexes());
    }
    assertEquals(List.of(List.of(0), List.of(), List.of(1), List.of(1), List.of(0)), spliced);
    assertEquals(List.of(0), info(singleOfA).splicedIndexes());
    assertEquals(List.of(), info(singleOfNone).splicedIndexes());
  }

  @Test
  void onlyAListLargerThanABatchIsSplit() throws Exception {
    SignQueue queue = stepped().maxBatch(8).build();
    Map<Integer, List<Integer>> partsBySize =
        Map.of(5, List.of(5), 7, List.of(7), 8, List.of(8), 9, List.of(8, 1), 24, List.of(8, 8, 8));
    Map<Integer, CompletableFuture<byte[]>> signed = new HashMap<>();
    for (int size : List.of(5, 7, 9, 8, 24)) {
      signed.put(size, queue.signBundle(list(size), "s"));
    }
    drain(queue);
    for (int size : signed.keySet()) {
      assertEquals(partsBySize.get(size), sizes(assertSigned(list(size), signed.get(size))));
    }
    assertEquals(Map.of(1, 1L, 8, 7L), queue.stats().batchSizes());
  }

  @Test
  void aListIsAdmittedWholeOrNotAtAll() throws Exception {
    for (SignQueue.Builder small :
        List.of(stepped().capacity(10, 1 << 20), stepped().capacity(1000, 2000))) {
      SignQueue queue = small.maxBatch(16).build();
      CompletableFuture<byte[]> large = queue.signBundle(list(100));
      assertEquals(100, queue.stats().depth());
      assertEquals(SignException.Reason.OVERLOADED, failure(queue.signBundle(list(40))));
      assertEquals(SignException.Reason.OVERLOADED, failure(queue.sign(message(0))));
      drain(queue);
      assertEquals(7, assertSigned(list(100), large).size());
      assertEquals(Map.of(SignException.Reason.OVERLOADED, 41L), queue.stats().failed());
      assertEquals(0, queue.stats().depth() + queue.stats().depthBytes());
    }
  }

  @Test
  void theLongestListIsSignedAndOneThatCannotFitIsRefusedAtOnce() throws Exception {
    MessageList tooMany = MessageList.ofDigests(new byte[32 * (Bundle.MAX_MESSAGES + 1)]);
    MessageList most = tooMany.subList(0, Bundle.MAX_MESSAGES);
    SignQueue queue = stepped().build();
    SignQueue simple = stepped().mode(SignMode.SIMPLE).build();
    assertThrows(IllegalArgumentException.class, () -> queue.signBundle(tooMany));
    assertThrows(IllegalArgumentException.class, () -> queue.signBundle(list(0)));
    assertThrows(IllegalArgumentException.class, () -> queue.signBundle(list(1), "s".repeat(1025)));
    assertThrows(IllegalArgumentException.class, () -> simple.signBundle(most));
    assertEquals(0, queue.stats().depth() + simple.stats().depth());
    CompletableFuture<byte[]> signed = queue.signBundle(most, "s");
    drain(queue);
    assertEquals("valid", Bundles.verdict(most, signed.getNow(null)));
  }

  @Test
  void noSeedOrSaltRepeatsAcrossPartsListsQueuesOrThreads() throws Exception {
    MessageList messages = list(4);
    List<CompletableFuture<byte[]>> signed = Collections.synchronizedList(new ArrayList<>());
    Runnable sign =
        () -> {
          try (SignQueue queue = stepped().maxBatch(2).build()) {
            IntStream.range(0, 300).forEach(i -> signed.add(queue.signBundle(messages)));
          }
        };
    sign.run();
    sign.run();
    CompletableFuture.runAsync(sign).get(1, TimeUnit.MINUTES);
    Set<ByteString> secrets = new HashSet<>();
    for (CompletableFuture<byte[]> future : signed) {
      byte[] bundle = future.getNow(null);
      // Each part fills its batch and has no splice, so only the count of splices follows its seed.
      for (int end : new int[] {(bundle.length + 9) / 2, bundle.length}) {
        secrets.add(ByteString.copyFrom(bundle, end - 17, 16));
      }
      for (byte[] signature : Bundle.parse(bundle).signatures(messages)) {
        secrets.add(Signature.parseFrom(signature).getSalt());
      }
    }
    assertEquals(900 * (2 + 4), secrets.size());
  }

  @Test
  void aRotationTakesTheRestOfAList() throws Exception {
    SigningKey next = SigningKey.generate();
    SignQueue queue = stepped().maxBatch(4).build();
    CompletableFuture<byte[]> signed = queue.signBundle(list(10), "s");
    assertTrue(queue.process());
    queue.rotate(next);
    drain(queue);
    TrustStore both = new TrustStore().add("a", KEY.publicKey()).add("a", next.publicKey());
    VerifiedBundle verified =
        new StandaloneVerifier(both).verifyBundle("a", list(10), signed.getNow(null));
    assertEquals(
        List.of(KEY.publicKey().id(), next.publicKey().id(), next.publicKey().id()),
        verified.parts().stream().map(part -> part.verified().keyId()).toList());
  }

  @Test
  void aRotationToSmallerBatchesLosesNoPartAndSplitsLaterLists() throws Exception {
    SignQueue queue = SignQueue.builder(new Signing.Remote()).stepped().build();
    MessageList messages = list(9000);
    CompletableFuture<byte[]> before = queue.signBundle(messages);
    queue.rotate(KEY);
    CompletableFuture<byte[]> after = queue.signBundle(messages);
    drain(queue);
    assertEquals(List.of(9000), sizes(assertSigned(messages, before)));
    assertEquals(List.of(8192, 808), sizes(assertSigned(messages, after)));
  }

  @Test
  void lingeringCountsMessagesAndNotLists() throws Exception {
    SignQueue queue = stepped().linger(Duration.ofMillis(5)).maxBatch(10).build();
    assertTrue(queue.signBundle(list(5)).cancel(false));
    CompletableFuture<byte[]> nine = queue.signBundle(list(9));
    assertFalse(queue.process());
    assertFalse(queue.sign(message(0)).isDone());
    drain(queue);
    assertEquals(10, assertSigned(list(9), nine).get(0).head().batchSize());

    CompletableFuture<byte[]> fits = queue.signBundle(list(6));
    CompletableFuture<byte[]> waits = queue.signBundle(list(6));
    drain(queue);
    assertEquals(List.of(true, false), List.of(fits.isDone(), waits.isDone()));
    assertEquals(Optional.of(Duration.ofMillis(5)), queue.nextStepIn());
    time.advance(Duration.ofMillis(5));
    drain(queue);
    assertSigned(list(6), waits);
  }

  @ParameterizedTest
  @EnumSource(names = {"SPLICED", "MERKLE"})
  void eachStreamsSingleMessagesLieTogetherInOrder(SignMode mode) throws Exception {
    Random random = new Random(1);
    SignQueue queue = stepped().mode(mode).build();
    int[] streams = random.ints(300, 0, 17).toArray();
    List<CompletableFuture<byte[]>> signed = new ArrayList<>();
    for (int i = 0; i < streams.length; i++) {
      signed.add(
          streams[i] == 0 ? queue.sign(message(i)) : queue.sign(message(i), "s" + streams[i]));
      if (i % 50 == 0) {
        assertFalse(queue.signBundle(list(3), "s" + streams[i]).isDone());
      }
    }
    drain(queue);
    Map<Integer, Integer> lastLeaf = new HashMap<>();
    for (int i = 0; i < streams.length; i++) {
      int leaf = info(signed.get(i)).leafIndex();
      assertEquals(lastLeaf.getOrDefault(streams[i], leaf - 1) + 1, leaf);
      lastLeaf.put(streams[i], leaf);
      assertEquals("a", verify(KEY, message(i), signed.get(i).join()).signer());
    }
  }

  @Test
  void futuresCompleteInTheOrderOfSubmission() {
    Random random = new Random(1);
    SignQueue queue = stepped().maxBatch(40).build();
    List<Integer> completed = new ArrayList<>();
    for (int i = 0; i < 1000; i++) {
      int number = i;
      String stream = "s" + random.nextInt(4);
      CompletableFuture<byte[]> future =
          random.nextInt(5) > 0
              ? queue.sign(message(i), stream)
              : queue.signBundle(list(1 + random.nextInt(1 << random.nextInt(8))), stream);
      assertFalse(future.thenRun(() -> completed.add(number)).isDone());
      if (random.nextInt(20) == 0) {
        queue.process();
      }
    }
    drain(queue);
    assertEquals(IntStream.range(0, 1000).boxed().toList(), completed);
  }
}
