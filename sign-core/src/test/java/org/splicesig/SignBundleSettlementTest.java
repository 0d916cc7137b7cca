package org.splicesig;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.Bundles.assertSigned;
import static org.splicesig.Bundles.list;
import static org.splicesig.Signing.KEY;
import static org.splicesig.Signing.START;
import static org.splicesig.Signing.drain;
import static org.splicesig.Signing.failure;
import static org.splicesig.Signing.message;
import static org.splicesig.Signing.verify;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.SignException.Reason;
import org.splicesig.Signing.Remote;
import org.splicesig.keys.Sealer;

/** Invariants 4 and 5 for lists: each settles once, and gives back all its room. */
class SignBundleSettlementTest {
  private final ManualTime time = new ManualTime(START);
  private final Remote remote = new Remote();

  private SignQueue.Builder stepped() {
    return SignQueue.builder(remote).stepped().timeSource(time);
  }

  private static void assertEmptyAfter(long messages, SignQueue queue) {
    SignStats stats = queue.stats();
    long failed = stats.failed().values().stream().mapToLong(Long::longValue).sum();
    assertEquals(messages, stats.signed() + stats.cancelled() + failed, stats.toString());
    assertEquals(List.of(0L, 0L), List.of(stats.depth(), stats.depthBytes()));
  }

  @Test
  void sealsMayReturnInAnyOrder() throws Exception {
    SignQueue queue = stepped().maxBatch(4).build();
    CompletableFuture<byte[]> signed = queue.signBundle(list(10), "s");
    for (int call : new int[] {2, 0, 1}) {
      drain(queue);
      assertFalse(signed.isDone());
      remote.succeed(call);
    }
    drain(queue);
    assertEquals(3, assertSigned(list(10), signed).size());
    assertEmptyAfter(10, queue);
  }

  @Test
  void aFailedSealFailsItsWholeListAndNoOther() throws Exception {
    SignQueue queue = stepped().maxBatch(4).sealsInFlight(2).build();
    CompletableFuture<byte[]> failed = queue.signBundle(list(19), "s");
    CompletableFuture<byte[]> behind = queue.signBundle(list(3), "s");
    drain(queue);
    remote.fail(1);
    drain(queue);
    assertEquals(Reason.SEAL_FAILED, failure(failed));
    assertEquals(3, queue.stats().depth());
    remote.succeed(0);
    drain(queue);
    remote.succeed(2);
    drain(queue);
    assertSigned(list(3), behind);
    assertEquals(3, remote.asked.size(), "the rest of the failed list costs no seal");
    assertEquals(Map.of(Reason.SEAL_FAILED, 4L), queue.stats().failed());
    assertEmptyAfter(22, queue);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 6})
  void aLateSealTimesOutItsList(int size) {
    SignQueue queue = stepped().maxBatch(4).build();
    CompletableFuture<byte[]> signed = queue.signBundle(list(size));
    drain(queue);
    time.advance(Duration.ofSeconds(10));
    remote.succeed(0);
    drain(queue);
    assertEquals(Reason.SEAL_TIMED_OUT, failure(signed));
    assertEmptyAfter(size, queue);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 30})
  void cancellingBeforeOrDuringTheSealFreesEveryPart(int size) {
    SignQueue queue = stepped().maxBatch(4).build();
    assertTrue(queue.signBundle(list(size)).cancel(false));
    assertEmptyAfter(size, queue);
    drain(queue);
    assertEquals(0, remote.asked.size());

    CompletableFuture<byte[]> sealing = queue.signBundle(list(size));
    drain(queue);
    assertTrue(sealing.cancel(false));
    assertTrue(sealing.isCancelled());
    drain(queue);
    assertEmptyAfter(2L * size, queue);
    remote.succeed(0);
    drain(queue);
    assertEquals(2L * size, queue.stats().cancelled());
    assertEmptyAfter(2L * size, queue);
  }

  @ParameterizedTest
  @ValueSource(ints = {3, 30})
  @SuppressWarnings("FutureReturnValueIgnored") // Each inner future is examined.
  void aCallbackThatTriesAgainFindsTheRoomFree(int size) {
    SignQueue queue = stepped().maxBatch(4).capacity(1, 1 << 20).build();
    MessageList messages = list(size);
    TimeoutException timeout = new TimeoutException();
    CompletableFuture<byte[]> first = queue.signBundle(messages);
    CompletableFuture<CompletableFuture<byte[]>> second =
        first.handle((bundle, failure) -> queue.signBundle(messages));
    assertTrue(first.completeExceptionally(timeout));
    assertSame(timeout, assertThrows(CompletionException.class, first::join).getCause());
    assertFalse(second.join().isDone());

    CompletableFuture<CompletableFuture<byte[]>> third =
        second.join().handle((bundle, failure) -> queue.signBundle(messages));
    drain(queue);
    remote.fail(0);
    queue.process();
    assertEquals(Reason.SEAL_FAILED, failure(second.join()));
    assertFalse(third.join().isDone());

    CompletableFuture<Long> depth = third.join().thenApply(bundle -> queue.stats().depth());
    assertTrue(third.join().complete(new byte[0]));
    assertEquals(0, depth.join());
  }

  @Test
  void listsAndSingleMessagesOutliveTheShrinkingOfTheirBatch() throws Exception {
    SignQueue queue = stepped().build();
    for (String stream : List.of("s", "other")) {
      assertFalse(queue.sign(message(0), stream).isDone());
      drain(queue);
      remote.succeed(remote.asked.size() - 1);
      drain(queue);
    }
    CompletableFuture<byte[]> single = queue.sign(message(1), "s");
    CompletableFuture<byte[]> largest = queue.signBundle(list(1000));
    CompletableFuture<byte[]> kept = queue.signBundle(list(5), "s");
    CompletableFuture<byte[]> large = queue.signBundle(list(100));
    drain(queue);
    for (CompletableFuture<byte[]> cancelled : List.of(largest, large)) {
      long before = queue.stats().depthBytes();
      assertTrue(cancelled.cancel(false));
      drain(queue);
      assertTrue(queue.stats().depthBytes() < before / 4);
    }
    remote.succeed(2);
    drain(queue);
    Bundle.Part part = assertSigned(list(5), kept).get(0);
    assertEquals(List.of(new Bundle.Span(1000, 5, true)), part.spans());
    assertEquals(List.of(0), part.splicedIndexes());
    assertEquals("a", verify(KEY, message(1), single.getNow(null)).signer());
    assertEmptyAfter(1108, queue);
  }

  @Test
  void closingSignsWhatItCanAndFailsTheRest() throws Exception {
    SignQueue local = SignQueue.builder(KEY).maxBatch(4).linger(Duration.ofDays(1)).build();
    CompletableFuture<byte[]> signed = local.signBundle(list(10));
    local.close();
    assertSigned(list(10), signed);
    assertEquals(Reason.CLOSED, failure(local.signBundle(list(10))));
    assertEmptyAfter(20, local);

    SignQueue hung = stepped().maxBatch(4).sealsInFlight(2).build();
    List<CompletableFuture<byte[]>> lists =
        List.of(hung.signBundle(list(30)), hung.signBundle(list(2)));
    drain(hung);
    remote.succeed(0);
    drain(hung);
    hung.close(Duration.ZERO);
    lists.forEach(each -> assertEquals(Reason.CLOSED, failure(each)));
    assertEmptyAfter(32, hung);
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3, 4, 5, 6})
  void anyMixOfEventsGivesGoodResultsAndLeavesNothing(int seed) throws Exception {
    Random random = new Random(seed);
    SignQueue queue =
        stepped()
            .mode(seed % 3 == 0 ? SignMode.MERKLE : SignMode.SPLICED)
            .maxBatch(24)
            .epochLength(12)
            .capacity(100, 1 << 20)
            .build();
    List<MessageList> lists = new ArrayList<>();
    List<CompletableFuture<byte[]>> futures = new ArrayList<>();
    for (int event = 0; event < 1200; event++) {
      int kind = random.nextInt(20);
      int call = remote.asked.size() - 1 - random.nextInt(4);
      if (kind < 6) {
        int size = 1 + random.nextInt(1 << random.nextInt(7));
        MessageList messages = list(size).withContext("event " + event);
        String stream = "s" + random.nextInt(5);
        lists.add(messages);
        futures.add(
            size == 1 ? queue.sign(messages.get(0), stream) : queue.signBundle(messages, stream));
      } else if (kind < 9 && futures.size() > 8) {
        futures.get(futures.size() - 1 - random.nextInt(8)).cancel(false);
      } else if (kind == 9 && call >= 0) {
        remote.fail(call);
      } else if (kind < 15 && call >= 0) {
        remote.succeed(call);
      } else {
        time.advance(Duration.ofMillis(random.nextInt(1500)));
        queue.process();
      }
    }
    queue.close(Duration.ZERO);
    assertEmptyAfter(lists.stream().mapToLong(List::size).sum(), queue);
    int signed = 0;
    for (int i = 0; i < lists.size(); i++) {
      assertTrue(futures.get(i).isDone());
      if (futures.get(i).isCompletedExceptionally()) {
        continue;
      }
      signed++;
      if (lists.get(i).size() == 1) {
        assertEquals("a", verify(KEY, lists.get(i).get(0), futures.get(i).join()).signer());
      } else {
        assertSigned(lists.get(i), futures.get(i));
      }
    }
    assertTrue(signed > 50, "only " + signed + " were signed");
  }

  @Test
  void submittersRacingWithCancellingAndClosingAllGetAnAnswer() throws Exception {
    MessageList messages = list(21);
    for (int round = 0; round < 12; round++) {
      Sealer sealer = round % 4 < 2 ? KEY : Sealer.of(KEY.publicKey(), KEY::seal);
      SignQueue queue =
          SignQueue.builder(sealer).maxBatch(8).sealsPerSecond(1e9).capacity(64, 1 << 20).build();
      Queue<CompletableFuture<byte[]>> all = new ConcurrentLinkedQueue<>();
      CountDownLatch busy = new CountDownLatch(40);
      Runnable submit =
          () -> {
            for (int i = 0; i < 50; i++, busy.countDown()) {
              CompletableFuture<byte[]> future = queue.signBundle(messages, "s" + i % 3);
              all.add(future);
              if (i % 3 == 0) {
                future.cancel(false);
              }
            }
          };
      List<Thread> threads = List.of(new Thread(submit), new Thread(submit), new Thread(submit));
      threads.forEach(Thread::start);
      assertTrue(busy.await(1, TimeUnit.MINUTES));
      queue.close(round % 2 == 0 ? Duration.ZERO : Duration.ofMinutes(1));
      for (Thread thread : threads) {
        thread.join(60_000);
      }
      assertEquals(150, all.stream().filter(CompletableFuture::isDone).count());
      assertEmptyAfter(150 * 21, queue);
      for (CompletableFuture<byte[]> future : all) {
        if (!future.isCompletedExceptionally()) {
          assertEquals("valid", Bundles.verdict(messages, future.join()));
        }
      }
    }
  }
}
