package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.verify.Verdicts.START;
import static org.splicesig.verify.Verdicts.drain;
import static org.splicesig.verify.Verdicts.repeat;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.submit;
import static org.splicesig.verify.Verdicts.verdict;
import static org.splicesig.verify.Verdicts.verdicts;
import static org.splicesig.verify.Verdicts.verify;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.ManualTime;
import org.splicesig.Verified;
import org.splicesig.keys.KeyResolver;
import org.splicesig.keys.TrustStore;
import org.splicesig.proto.v1.Signature;

class PolicyTest {
  private final CountingKey key = new CountingKey("a");
  private final Forge forge = new Forge("a", key);
  private final TrustStore trust = new TrustStore().add("a", key);
  private final ManualTime time = new ManualTime(START);

  /** Returns a message that no other vouches for. */
  private Item lone() {
    return forge.head(key);
  }

  @ParameterizedTest
  @EnumSource(Policy.class)
  void anIdleQueueChecksAsItsPolicySays(Policy policy) {
    VerifyQueue queue = stepped(trust).policy(policy).build();
    List<Item> chain = forge.chain(10, true);
    List<CompletableFuture<Verified>> futures = submit(queue, chain);
    assertEquals(repeat(10, "waiting"), verdicts(submit(queue, chain)));
    drain(queue);
    assertEquals(repeat(10, policy == Policy.DEFERRED ? "waiting" : "valid"), verdicts(futures));
    assertEquals(
        Map.of(Policy.EAGER, 1L, Policy.DEFERRED, 0L, Policy.STRICT, 10L).get(policy),
        queue.stats().publicKeyChecks());
  }

  @Test
  void aSuccessSaysWhoWithWhichKeyAndWhen() {
    VerifyQueue queue = stepped(trust).build();
    CompletableFuture<Verified> older = submit(queue, forge.genuine());
    forge.time = START.plusSeconds(5);
    assertEquals("valid", verify(queue, forge.genuine()));
    assertEquals(new Verified("a", key.id(), START, false), older.join());
  }

  @Test
  void aHeadVouchedForBeforeItArrivesNeedsNoCheckAndVouchesInTurn() {
    List<Item> chain = forge.chain(4, true);
    Item top = forge.genuine(1);
    VerifyQueue queue = stepped(trust).build();
    CompletableFuture<Verified> oldest = submit(queue, chain.get(0));
    assertEquals("valid", verify(queue, top.edit(Signature.Builder::clearSplices)));
    assertEquals(repeat(2, "valid"), verdicts(submit(queue, List.of(top, chain.get(1)))));
    drain(queue);
    assertEquals("valid", verdict(oldest));
    assertEquals(1, queue.stats().publicKeyChecks());
  }

  @Test
  void forcesReachExactlyWhatTheyName() {
    VerifyQueue queue = stepped(trust).build();
    List<CompletableFuture<Verified>> futures =
        List.of(
            submit(queue, lone(), "x"),
            submit(queue, lone(), "y", "x"),
            submit(queue, lone(), "y"),
            submit(queue, lone()));
    queue.forceTag("x");
    queue.forceTag("unused");
    drain(queue);
    assertEquals(List.of("valid", "valid", "waiting", "waiting"), verdicts(futures));
    queue.force(futures.get(3));
    queue.force(futures.get(0));
    drain(queue);
    assertEquals(List.of("valid", "valid", "waiting", "valid"), verdicts(futures));
    assertThrows(IllegalArgumentException.class, () -> queue.force(futures.get(2).copy()));
    assertThrows(
        IllegalArgumentException.class, () -> stepped(trust).build().force(futures.get(2)));
    queue.forceAll();
    drain(queue);
    assertEquals(repeat(4, "valid"), verdicts(futures));
  }

  @Test
  void aForceIsOverWhenItsMessagesCallbacksHaveRun() {
    List<Runnable> tasks = new ArrayList<>();
    VerifyQueue queue = stepped(trust).executor(tasks::add).build();
    assertTrue(queue.forceTag("x").isDone());
    List<String> events = new ArrayList<>();
    CompletableFuture<?> first = submit(queue, lone(), "x").thenRun(() -> events.add("first"));
    queue.forceTag("x").cancel(false);
    CompletableFuture<?> forged =
        submit(queue, lone().withSpoiledSeal(), "x").handle((v, e) -> events.add("forged"));
    CompletableFuture<?> over = queue.forceTag("x").thenRun(() -> events.add("over"));
    CompletableFuture<Verified> later = submit(queue, lone(), "x");
    drain(queue);
    tasks.get(1).run();
    assertFalse(over.isDone());
    tasks.get(0).run();
    assertTrue(first.isDone() && forged.isDone());
    assertEquals(List.of("forged", "first", "over"), events);

    CompletableFuture<Void> all = queue.forceAll();
    later.cancel(false);
    drain(queue);
    CompletableFuture<Void> undelivered = queue.forceAll();
    assertFalse(all.isDone() || undelivered.isDone());
    tasks.get(2).run();
    assertTrue(all.isDone() && undelivered.isDone());
  }

  @Test
  void forcesComeBeforeTheOldest() {
    VerifyQueue queue = stepped(trust).policy(Policy.EAGER).build();
    List<CompletableFuture<Verified>> futures = submit(queue, List.of(lone(), lone(), lone()));
    queue.force(futures.get(2));
    queue.process();
    assertEquals(List.of("waiting", "waiting", "valid"), verdicts(futures));
    queue.process();
    assertEquals(List.of("valid", "waiting", "valid"), verdicts(futures));
  }

  @Test
  void theLongestDelayForcesEvenUnderASteadyFlowOfForces() {
    VerifyQueue queue = stepped(trust).timeSource(time).maxDelay(Duration.ofSeconds(5)).build();
    CompletableFuture<Verified> old = submit(queue, lone());
    time.advance(Duration.ofSeconds(4));
    assertFalse(queue.process());
    assertEquals(Optional.of(Duration.ofSeconds(1)), queue.nextStepIn());
    time.advance(Duration.ofSeconds(1));
    for (int i = 0; i < 2; i++) {
      queue.force(submit(queue, lone()));
      queue.process();
    }
    assertEquals("valid", verdict(old));
  }

  @ParameterizedTest
  @EnumSource(names = {"EAGER", "DEFERRED"})
  void aBacklogBeyondEveryLimitTakesOneCheckOnLiveThreads(Policy policy) {
    List<SignedMessage> backlog = forge.chain(5000, true).stream().map(Item::signed).toList();
    for (KeyResolver keys : List.<KeyResolver>of(trust, signer -> trust.resolve("a"))) {
      VerifyQueue queue =
          VerifyQueue.builder(keys)
              .policy(policy)
              .capacity(9, 999)
              .intake(9, 999)
              .lookupQuota(9, 999)
              .build();
      List<CompletableFuture<Verified>> futures = queue.verifyAll(backlog);
      futures.forEach(CompletableFuture::join);
      queue.close();
      assertEquals(5000, queue.stats().valid());
      assertEquals(1, queue.stats().publicKeyChecks());
    }
  }
}
