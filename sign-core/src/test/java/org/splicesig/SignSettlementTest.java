package org.splicesig;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.Signing.KEY;
import static org.splicesig.Signing.START;
import static org.splicesig.Signing.drain;
import static org.splicesig.Signing.failure;
import static org.splicesig.Signing.info;
import static org.splicesig.Signing.message;
import static org.splicesig.Signing.verify;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.splicesig.Signing.Remote;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;

/** Invariant 4 for the signing queue: everything settles once. */
class SignSettlementTest {
  private final ManualTime time = new ManualTime(START);

  static Stream<Function<byte[], CompletionStage<byte[]>>> badSealers() {
    return Stream.of(
        data -> {
          throw new IllegalStateException("no session");
        },
        data -> {
          throw new UnsatisfiedLinkError();
        },
        data -> null,
        data -> CompletableFuture.completedFuture(null),
        data -> CompletableFuture.completedFuture(new byte[0]),
        data -> CompletableFuture.completedFuture(new byte[1 << 16]),
        data -> CompletableFuture.failedFuture(new IOException()),
        data -> SigningKey.generate().seal(data),
        data -> {
          data[20] ^= 1;
          return KEY.seal(data);
        });
  }

  @ParameterizedTest
  @MethodSource("badSealers")
  void aBadSealFailsItsBatchAlone(Function<byte[], CompletionStage<byte[]>> bad) throws Exception {
    AtomicBoolean first = new AtomicBoolean(true);
    Sealer sealer =
        Sealer.of(
            KEY.publicKey(), data -> first.getAndSet(false) ? bad.apply(data) : KEY.seal(data));
    try (SignQueue queue =
        SignQueue.builder(sealer).maxBatch(1).sealsInFlight(1).sealsPerSecond(1e9).build()) {
      CompletableFuture<byte[]> failed = queue.sign(message(0));
      assertEquals("a", verify(KEY, message(1), queue.sign(message(1)).join()).signer());
      assertEquals(SignException.Reason.SEAL_FAILED, failure(failed));
      assertEquals(1, queue.stats().failedSeals());
    }
  }

  @Test
  void aLateSealIsDiscardedEvenIfNobodyLookedInBetween() {
    Remote remote = new Remote();
    SignQueue queue = SignQueue.builder(remote).stepped().timeSource(time).build();
    CompletableFuture<byte[]> signed = queue.sign(message(0));
    drain(queue);
    assertEquals(Optional.of(Duration.ofSeconds(10)), queue.nextStepIn());
    time.advance(Duration.ofSeconds(10));
    remote.succeed(0);
    drain(queue);
    assertEquals(SignException.Reason.SEAL_TIMED_OUT, failure(signed));
    assertNull(remote.appendedSeals.get(0));
  }

  @Test
  void aSealerThatBlocksIsInterruptedAtItsDeadline() throws Exception {
    CountDownLatch entered = new CountDownLatch(1);
    CountDownLatch interrupted = new CountDownLatch(1);
    Sealer stuck =
        Sealer.of(
            KEY.publicKey(),
            data -> {
              entered.countDown();
              try {
                new CountDownLatch(1).await();
              } catch (InterruptedException e) {
                interrupted.countDown();
              }
              return KEY.seal(data);
            });
    try (SignQueue queue = SignQueue.builder(stuck).timeSource(time).build()) {
      CompletableFuture<byte[]> late = queue.sign(message(0));
      entered.await();
      queue.rotate(KEY);
      assertEquals("a", verify(KEY, message(1), queue.sign(message(1)).join()).signer());
      assertFalse(late.isDone());
      time.advance(Duration.ofSeconds(10));
      queue.sign(message(2)).join();
      interrupted.await();
      assertEquals(SignException.Reason.SEAL_TIMED_OUT, failure(late));
    }
  }

  @Test
  void closingFailsWhatAHungSealerHoldsAndWhatIsBehindIt() {
    Sealer hung = Sealer.of(KEY.publicKey(), data -> new CompletableFuture<>());
    SignQueue queue = SignQueue.builder(hung).maxBatch(1).sealsInFlight(1).build();
    List<CompletableFuture<byte[]>> signed =
        List.of(queue.sign(message(0)), queue.sign(message(1)));
    queue.close(Duration.ofMillis(20));
    signed.forEach(one -> assertEquals(SignException.Reason.CLOSED, failure(one)));
    assertEquals(SignException.Reason.CLOSED, failure(queue.sign(message(2))));
    assertEquals(0, queue.stats().depth());
  }

  @Test
  void cancellingOrThrowingAffectsNoOtherMessage() throws Exception {
    SignQueue queue = SignQueue.builder(KEY).stepped().build();
    queue.sign(message(0)).cancel(false);
    CompletableFuture<Void> thrower =
        queue
            .sign(message(1))
            .thenRun(
                () -> {
                  throw new AssertionError("from a callback");
                });
    CompletableFuture<byte[]> last = queue.sign(message(2));
    drain(queue);
    assertTrue(thrower.isCompletedExceptionally());
    assertEquals(2, info(last).head().batchSize());
    assertEquals(1, queue.stats().cancelled());
  }

  @Test
  void everyMessageKeepsItsPlaceAcrossBatchesAndCancellations() throws Exception {
    Random random = new Random(1);
    SignQueue queue = SignQueue.builder(KEY).maxBatch(300).stepped().build();
    List<Integer> wanted = new ArrayList<>();
    List<Integer> signed = new ArrayList<>();
    List<CompletableFuture<Void>> all = new ArrayList<>();
    for (int i = 0; i < 20_000; i++) {
      int number = i;
      CompletableFuture<byte[]> future = queue.sign(message(i));
      // Long runs too, so that whole batches are cancelled.
      if (i / 1_000 % 3 == 1 || random.nextInt(9) == 0) {
        future.cancel(false);
      } else {
        wanted.add(i);
        all.add(future.thenRun(() -> signed.add(number)));
      }
      if (random.nextInt(250) == 0) {
        queue.process();
      }
    }
    drain(queue);
    assertEquals(wanted, signed);
    assertEquals(all.size(), queue.stats().signed());
    assertEquals(0, queue.stats().depth());
  }

  @Test
  void cancelledMessagesTakeNoRoomInABatch() {
    SignQueue queue = SignQueue.builder(KEY).maxBatch(10).stepped().build();
    for (int i = 0; i < 1_000; i++) {
      CompletableFuture<byte[]> future = queue.sign(message(i));
      if (i % 100 != 0) {
        future.cancel(false);
      }
    }
    drain(queue);
    assertEquals(List.of(10L, 1L), List.of(queue.stats().signed(), queue.stats().seals()));
  }

  @Test
  void anExecutorGetsOneTaskABatchAndMayRefuseOrDropIt() {
    List<Runnable> tasks = new ArrayList<>();
    SignQueue held = SignQueue.builder(KEY).stepped().executor(tasks::add).build();
    List<CompletableFuture<byte[]>> signed = List.of(held.sign(message(0)), held.sign(message(1)));
    drain(held);
    assertEquals(1, tasks.size());
    assertFalse(signed.get(0).isDone());
    held.close(Duration.ZERO);
    tasks.get(0).run();
    signed.forEach(one -> assertTrue(one.getNow(null).length > 0));
    assertEquals(2, held.stats().signed());

    try (SignQueue refused =
        SignQueue.builder(KEY)
            .executor(
                task -> {
                  throw new RejectedExecutionException();
                })
            .build()) {
      assertTrue(refused.sign(message(0)).join().length > 0);
    }
  }

  @Test
  void aCallbackNeverBlocksOnAFullQueueAndMayCloseIt() {
    CompletableFuture<Void> attached = new CompletableFuture<>();
    Sealer gated = Sealer.of(KEY.publicKey(), data -> attached.thenCompose(v -> KEY.seal(data)));
    SignQueue queue = SignQueue.builder(gated).capacity(1, 1 << 20).build();
    CompletableFuture<List<CompletableFuture<byte[]>>> inner =
        queue
            .sign(message(0))
            .thenApply(
                signature -> {
                  List<CompletableFuture<byte[]>> two =
                      List.of(queue.sign(message(1)), queue.sign(message(2)));
                  queue.close();
                  return two;
                });
    attached.complete(null);
    assertEquals(SignException.Reason.OVERLOADED, failure(inner.join().get(1)));
    assertTrue(inner.join().get(0).join().length > 0);
  }

  @Test
  void aFullQueueBlocksOrRefusesAsChosen() {
    List<Integer> depths = new ArrayList<>();
    try (SignQueue queue = SignQueue.builder(KEY).capacity(7, 1 << 20).build()) {
      for (int i = 0; i < 2000; i++) {
        assertFalse(queue.sign(message(i)).isCompletedExceptionally());
        depths.add((int) queue.stats().depth());
      }
    }
    assertTrue(Collections.max(depths) <= 7);
    SignQueue refusing =
        SignQueue.builder(new Remote()).capacity(1, 1 << 20).whenFull(WhenFull.REFUSE).build();
    assertFalse(refusing.sign(message(0)).isDone());
    assertEquals(SignException.Reason.OVERLOADED, failure(refusing.sign(message(1))));
    refusing.close(Duration.ZERO);
  }

  @Test
  void submittersRacingWithRotationAndClosingAllGetAnAnswer() throws Exception {
    SigningKey other = SigningKey.generate();
    for (int round = 0; round < 30; round++) {
      SignQueue queue = SignQueue.builder(KEY).capacity(64, 1 << 20).build();
      Queue<CompletableFuture<byte[]>> all = new ConcurrentLinkedQueue<>();
      CountDownLatch busy = new CountDownLatch(200);
      Runnable submit =
          () -> {
            for (int i = 0; i < 1000; i++, busy.countDown()) {
              all.add(queue.sign(message(i), "s" + i % 3));
            }
          };
      List<Thread> threads = List.of(new Thread(submit), new Thread(submit), new Thread(submit));
      threads.forEach(Thread::start);
      busy.await();
      queue.rotate(other);
      queue.close(round % 2 == 0 ? Duration.ZERO : Duration.ofMinutes(1));
      for (Thread thread : threads) {
        thread.join();
      }
      assertTrue(all.stream().allMatch(CompletableFuture::isDone));
      SignStats stats = queue.stats();
      assertEquals(all.stream().filter(f -> !f.isCompletedExceptionally()).count(), stats.signed());
      assertEquals(
          3000, stats.signed() + stats.failed().getOrDefault(SignException.Reason.CLOSED, 0L));
    }
  }
}
