package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.verify.Verdicts.drain;
import static org.splicesig.verify.Verdicts.repeat;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.submit;
import static org.splicesig.verify.Verdicts.verdict;
import static org.splicesig.verify.Verdicts.verdicts;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.splicesig.Verified;
import org.splicesig.keys.TrustStore;

/** Invariant 4 for the verifying queue: everything settles once. */
class VerifySettlementTest {
  private final CountingKey key = new CountingKey("a");
  private final Forge forge = new Forge("a", key);
  private final TrustStore trust = new TrustStore().add("a", key);

  @Test
  void closingForcesWhatWaitsAndRefusesWhatComesLater() {
    for (VerifyQueue.Builder builder :
        List.of(stepped(trust), stepped(Verdicts.cached(trust)).threads(2))) {
      VerifyQueue queue = builder.build();
      List<CompletableFuture<Verified>> futures = submit(queue, forge.chain(5, true));
      queue.close();
      assertEquals(repeat(5, "valid"), verdicts(futures));
      assertEquals("CLOSED", verdict(submit(queue, forge.genuine())));
      queue.close();
    }
  }

  @Test
  void closingWaitsForTheCallbacksOfAForce() {
    CompletableFuture<Void> attached = new CompletableFuture<>();
    key.beforeCheck = seal -> attached.join();
    VerifyQueue queue = stepped(trust).threads(1).build();
    assertEquals("waiting", verdict(submit(queue, forge.genuine())));
    Thread closer = Thread.currentThread();
    CompletableFuture<Void> entered = new CompletableFuture<>();
    AtomicBoolean closing = new AtomicBoolean();
    CompletableFuture<Void> over =
        queue
            .forceAll()
            .thenRun(
                () -> {
                  entered.complete(null);
                  while (!closing.get() || closer.getState() != Thread.State.TIMED_WAITING) {
                    Thread.onSpinWait();
                  }
                });
    attached.complete(null);
    entered.join();
    closing.set(true);
    queue.close();
    assertTrue(over.isDone());
  }

  @Test
  void closingASteppedQueueGoesOnAfterAnotherThreadsCheckThatDecidesNothing()
      throws InterruptedException {
    VerifyQueue queue = stepped(trust).build();
    CompletableFuture<Verified> first = submit(queue, forge.genuine());
    CompletableFuture<Verified> second = submit(queue, forge.genuine());
    queue.force(first);
    Thread closer = new Thread(() -> queue.close(Duration.ofMinutes(1)));
    key.beforeCheck =
        seal -> {
          if (first.cancel(false) && closer.getState() == Thread.State.NEW) {
            closer.start();
            while (closer.getState() != Thread.State.TIMED_WAITING) {
              Thread.onSpinWait();
            }
          }
        };
    queue.process();
    closer.join();
    assertEquals("valid", verdict(second));
  }

  @Test
  void aHungCheckHoldsUpNoOtherKeyAndClosingOutlivesIt() throws Exception {
    CountingKey other = new CountingKey("b");
    CountDownLatch entered = new CountDownLatch(1);
    CompletableFuture<Void> release = new CompletableFuture<>();
    key.beforeCheck =
        seal -> {
          entered.countDown();
          release.join();
        };
    VerifyQueue queue = VerifyQueue.builder(trust.add("b", other)).threads(2).build();
    CompletableFuture<Verified> hung = submit(queue, forge.genuine());
    entered.await();
    assertEquals("b", submit(queue, new Forge("b", other).genuine()).join().signer());
    queue.close(Duration.ofMillis(10));
    assertEquals("CLOSED", verdict(hung));
    release.complete(null);
  }

  @Test
  void cancellingOrTimingOutFreesTheRoomAndAffectsNoOtherMessage() {
    VerifyQueue queue = stepped(trust).build();
    Item item = forge.genuine();
    List<CompletableFuture<Verified>> futures =
        submit(queue, List.of(item, item, forge.genuine(), forge.genuine()));
    futures.get(0).cancel(false);
    futures.get(0).cancel(false);
    futures.get(2).completeExceptionally(new IOException("timed out"));
    assertEquals(2, queue.stats().depth());
    queue.close();
    assertEquals(List.of("valid", "valid"), verdicts(List.of(futures.get(1), futures.get(3))));
    assertEquals(2, queue.stats().cancelled());
    assertEquals(0, queue.stats().depthBytes());
  }

  @Test
  void oneCheckIsOneTaskOutsideTheLockAndACallbackMayThrow() {
    List<Runnable> tasks = new ArrayList<>();
    VerifyQueue queue = stepped(trust).executor(tasks::add).build();
    List<CompletableFuture<Verified>> futures = submit(queue, forge.chain(3, true));
    CompletableFuture<Void> thrower =
        futures
            .get(0)
            .thenRun(
                () -> {
                  throw new AssertionError("from a callback");
                });
    CompletableFuture<Long> fromAnotherThread =
        futures
            .get(1)
            .thenApply(v -> CompletableFuture.supplyAsync(() -> queue.stats().valid()).join());
    queue.forceAll();
    drain(queue);
    assertEquals(repeat(3, "waiting"), verdicts(futures));
    assertEquals(1, tasks.size());
    tasks.get(0).run();
    assertEquals(repeat(3, "valid"), verdicts(futures));
    assertTrue(thrower.isCompletedExceptionally());
    assertEquals(3, fromAnotherThread.join());
  }

  @Test
  void aCallbackNeverBlocksOnAFullQueue() {
    try (VerifyQueue queue =
        stepped(trust).threads(1).capacity(1, 1 << 20).intake(1, 1 << 20).build()) {
      CompletableFuture<Verified> first = submit(queue, forge.genuine());
      CompletableFuture<List<String>> inner =
          first.thenApply(v -> verdicts(submit(queue, forge.chain(3, true))));
      queue.force(first);
      assertEquals(List.of("waiting", "waiting", "OVERLOADED"), inner.join());
    }
  }

  @Test
  void racingSubmittersGetTheRightVerdictOrAreToldOfTheClose() throws Exception {
    for (int round = 0; round < 40; round++) {
      Random random = new Random(round);
      List<Item> items = new Traffic("a", key, 20, false, random).all();
      VerifyQueue queue =
          VerifyQueue.builder(round % 4 < 2 ? trust : Verdicts.cached(trust))
              .threads(3)
              .policy(List.of(Policy.values()).get(round % 3))
              .capacity(20, 1 << 20)
              .intake(5, 1 << 20)
              .rememberedEntries(8)
              .build();
      Queue<CompletableFuture<Verified>> genuine = new ConcurrentLinkedQueue<>();
      Queue<CompletableFuture<Verified>> forged = new ConcurrentLinkedQueue<>();
      CountDownLatch busy = new CountDownLatch(items.size() * 2);
      Runnable submitAll =
          () -> {
            for (Item item : items) {
              genuine.add(submit(queue, item, "tag"));
              forged.add(submit(queue, item.withSpoiledSeal()));
              submit(queue, item).cancel(false);
              busy.countDown();
              if (busy.getCount() % 40 == 1) {
                queue.forceTag("tag");
                queue.invalidate("a");
              }
            }
          };
      List<Thread> threads =
          List.of(new Thread(submitAll), new Thread(submitAll), new Thread(submitAll));
      threads.forEach(Thread::start);
      busy.await();
      queue.close(round % 2 == 0 ? Duration.ZERO : Duration.ofMinutes(1));
      for (Thread thread : threads) {
        thread.join();
      }
      genuine.forEach(f -> assertTrue(Set.of("valid", "CLOSED").contains(verdict(f)), verdict(f)));
      forged.forEach(
          f -> assertTrue(Set.of("bad-seal", "CLOSED").contains(verdict(f)), verdict(f)));
      assertEquals(0, queue.stats().depth() + queue.stats().depthBytes());
    }
  }
}
