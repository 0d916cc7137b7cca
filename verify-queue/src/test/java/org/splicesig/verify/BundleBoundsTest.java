package org.splicesig.verify;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.verify.Bundled.joined;
import static org.splicesig.verify.Bundled.packed;
import static org.splicesig.verify.Bundled.signed;
import static org.splicesig.verify.Verdicts.START;
import static org.splicesig.verify.Verdicts.drain;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.verdict;
import static org.splicesig.verify.Verdicts.verify;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.ManualTime;
import org.splicesig.UndecidedException;
import org.splicesig.VerifiedBundle;
import org.splicesig.keys.KeyResolver;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;

/** Invariant 5 for bundles, which count as all their messages, and slow look-ups of their keys. */
class BundleBoundsTest {
  private static final long ROOMY = 1 << 30;

  private final CountingKey key = new CountingKey("a");
  private final CountingKey next = new CountingKey("next");
  private final Forge forge = new Forge("a", key);
  private final TrustStore trust = new TrustStore().add("a", key).add("a", next);
  private final ManualTime time = new ManualTime(START);
  private final List<CompletableFuture<List<TrustedKey>>> lookups = new ArrayList<>();

  /** Has room for 10 messages and 2 more. Signer "a" is slow to look up, and any other quick. */
  private VerifyQueue.Builder small() {
    KeyResolver resolver =
        signer -> {
          if (!signer.equals("a")) {
            return trust.resolve("a");
          }
          lookups.add(new CompletableFuture<>());
          return lookups.get(lookups.size() - 1);
        };
    return stepped(resolver).timeSource(time).capacity(10, ROOMY).intake(2, ROOMY);
  }

  private void answer(VerifyQueue queue, CountingKey... keys) {
    time.advance(Duration.ofSeconds(1));
    drain(queue);
    lookups.get(lookups.size() - 1).complete(Stream.of(keys).map(TrustedKey::of).toList());
    drain(queue);
  }

  /** Has the queue accept a part, and so learn of {@link #key} but not of {@link #next}. */
  private Bundled known(VerifyQueue queue, int size) {
    Bundled part = signed("a", key, size);
    CompletableFuture<VerifiedBundle> future = part.verifyBy(queue);
    answer(queue, key);
    assertEquals("valid", verdict(future));
    return part;
  }

  /** A queue that {@link #small} made must let 10 messages wait, and must force an 11th. */
  private void assertHasAllItsRoom(VerifyQueue queue) {
    CompletableFuture<VerifiedBundle> ten = signed("quick", key, 10).submitTo(queue);
    drain(queue);
    assertEquals("waiting", verdict(ten));
    CompletableFuture<VerifiedBundle> more = signed("quick", key, 1).submitTo(queue);
    drain(queue);
    assertEquals("valid", verdict(ten));
    assertTrue(more.cancel(false));
  }

  @Test
  void aBundleTakesTheRoomOfAllItsMessagesEvenThoseOfDecidedParts() {
    VerifyQueue queue = stepped(trust).capacity(10, ROOMY).intake(2, ROOMY).build();
    Bundled known = signed("a", key, 50);
    assertEquals("valid", verify(queue, known));
    CompletableFuture<VerifiedBundle> large = joined(known, signed("a", key, 1)).submitTo(queue);
    assertEquals(51, queue.stats().depth());

    assertEquals("OVERLOADED", verdict(forge.genuine().submitTo(queue)));
    assertEquals("OVERLOADED", verdict(joined(known, signed("a", next, 3)).submitTo(queue)));
    assertEquals("valid", verdict(known.submitTo(queue)));
    assertEquals(Map.of(UndecidedException.Reason.OVERLOADED, 54L), queue.stats().undecided());
    assertEquals(51, queue.stats().depth());
    drain(queue);
    assertEquals("valid", verdict(large));
  }

  @Test
  void aFullQueueForcesEveryPartOfItsOldestBundle() {
    VerifyQueue queue = stepped(trust).capacity(10, ROOMY).build();
    CompletableFuture<VerifiedBundle> oldest =
        joined(signed("a", key, 5), signed("a", next, 1)).submitTo(queue);
    time.advance(Duration.ofSeconds(1));
    CompletableFuture<VerifiedBundle> newer = signed("a", key, 5).submitTo(queue);
    drain(queue);
    assertEquals("valid", verdict(oldest));
    assertEquals("waiting", verdict(newer));
  }

  @Test
  void aFullQueueBlocksABundleUntilThereIsRoom() throws Exception {
    VerifyQueue queue =
        VerifyQueue.builder(trust)
            .policy(Policy.DEFERRED)
            .capacity(3, ROOMY)
            .intake(2, ROOMY)
            .build();
    List<CompletableFuture<VerifiedBundle>> futures = new ArrayList<>();
    for (int i = 0; i < 500; i++) {
      futures.add(packed(forge.head(key), forge.head(key), forge.head(key)).submitTo(queue));
      assertTrue(queue.stats().depth() <= 4 + 3);
    }
    queue.forceAll().get(30, SECONDS);
    assertTrue(futures.stream().allMatch(future -> verdict(future).equals("valid")));
    queue.close();
    assertEquals(1500, queue.stats().valid());
  }

  @Test
  void theLookupQuotaCountsMessagesAndACancelledBundleGivesThemBack() {
    VerifyQueue queue = small().lookupQuota(5, ROOMY).build();
    CompletableFuture<VerifiedBundle> first =
        joined(signed("a", key, 2), signed("a", next, 3)).submitTo(queue);
    assertEquals("OVERLOADED", verdict(signed("a", key, 1).submitTo(queue)));
    first.cancel(false);
    CompletableFuture<VerifiedBundle> second = signed("a", key, 1).verifyBy(queue);
    answer(queue, key);
    assertEquals("valid", verdict(second));
    assertHasAllItsRoom(queue);
  }

  @Test
  void aBundleRevokedDuringItsLookupGivesBackItsQuota() {
    VerifyQueue queue = small().lookupQuota(20, ROOMY).build();
    CompletableFuture<VerifiedBundle> large = signed("a", key, 100).submitTo(queue);
    queue.revoke("a", key.id());
    drain(queue);
    assertEquals("key-revoked at 0-100", verdict(large));
    CompletableFuture<VerifiedBundle> other = signed("a", next, 1).verifyBy(queue);
    assertEquals("waiting", verdict(other));
    answer(queue, key, next);
    assertEquals("valid", verdict(other));
    assertHasAllItsRoom(queue);
  }

  @Test
  void oneLargeBundleLeavesOtherSignersTheirLookups() {
    VerifyQueue queue = small().lookupQuota(20, ROOMY).build();
    CompletableFuture<VerifiedBundle> large = signed("a", key, 100).submitTo(queue);
    assertHasAllItsRoom(queue);
    answer(queue, key);
    assertEquals("valid", verdict(large));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void decidedPartsTakeNoRoomWhileAnotherAwaitsALookup(boolean rejected) {
    VerifyQueue queue = small().lookupQuota(20, ROOMY).build();
    Bundled large = known(queue, 50);
    if (rejected) {
      large = large.withSpoiledSeal();
      assertEquals("bad-seal at 0-50", verify(queue, large));
    }
    Bundled slow = signed("a", next, 1);
    CompletableFuture<VerifiedBundle> future = joined(slow, large).submitTo(queue);
    assertEquals("OVERLOADED", verdict(slow.submitTo(queue)));
    assertHasAllItsRoom(queue);
    answer(queue, key, next);
    assertEquals(rejected ? "bad-seal at 1-51" : "valid", verdict(future));
    assertHasAllItsRoom(queue);
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void aWaitingBundleTakesNoRoomOnceItsKeysAreInvalidated(boolean halfDecided, boolean cancels) {
    VerifyQueue queue = small().build();
    Bundled first = signed("a", key, 7);
    CompletableFuture<VerifiedBundle> future = joined(first, signed("a", next, 1)).submitTo(queue);
    answer(queue, key, next);
    if (halfDecided) {
      assertEquals("valid", verify(queue, first));
    }
    queue.invalidate("a");
    queue.forceBundle(future);
    drain(queue);
    assertEquals("waiting", verdict(future));
    assertHasAllItsRoom(queue);
    if (cancels) {
      future.cancel(false);
    }
    answer(queue, key, next);
    assertEquals(cancels ? "cancelled" : "valid", verdict(future));
    assertEquals(0, queue.stats().depthBytes());
    assertHasAllItsRoom(queue);
  }

  @Test
  void aBundleTakesNoRoomWhenItsNextPartAlreadyAwaitsALookup() {
    VerifyQueue queue = small().build();
    CompletableFuture<VerifiedBundle> first = signed("a", key, 1).verifyBy(queue);
    drain(queue); // The look-up begins before the other key is asked for, so that needs a second.
    CompletableFuture<VerifiedBundle> future =
        joined(signed("a", key, 7), signed("a", next, 1)).verifyBy(queue);
    answer(queue, key);
    assertEquals("valid", verdict(first));
    assertEquals("waiting", verdict(future));
    assertHasAllItsRoom(queue);
    answer(queue, key, next);
    assertEquals("valid", verdict(future));
    assertHasAllItsRoom(queue);
  }

  @Test
  void aBundleIsChargedToTheQuotaThoughOnlyALaterPartAwaitsALookup() {
    VerifyQueue queue = small().lookupQuota(20, ROOMY).build();
    known(queue, 1);
    Bundled slow = signed("a", next, 1);
    assertEquals("waiting", verdict(joined(signed("a", key, 50), slow).submitTo(queue)));
    assertHasAllItsRoom(queue);
    assertEquals("OVERLOADED", verdict(slow.submitTo(queue)));
  }

  @Test
  void theHeadsOfLaterPartsTakeNoBytesOfTheCapacityDuringALookup() {
    VerifyQueue queue = small().capacity(1000, 50_000).intake(1000, ROOMY).build();
    Bundled list = joined(signed("a", key, 1), packed(new Forge("a", next).chain(100, true)));
    CompletableFuture<VerifiedBundle> future = list.submitTo(queue);
    drain(queue);
    lookups.get(0).complete(List.of(TrustedKey.of(key), TrustedKey.of(next)));
    queue.invalidate("a");
    queue.forceBundle(future);
    CompletableFuture<VerifiedBundle> other = signed("quick", key, 1).submitTo(queue);
    drain(queue);
    assertTrue(queue.stats().depthBytes() > 50_000);
    assertEquals("waiting", verdict(future));
    assertEquals("waiting", verdict(other));
  }

  @Test
  void aFailedLookupLeavesABundleUndecidedThoughAnOlderAnswerLacksItsKey() {
    VerifyQueue queue = small().build();
    CompletableFuture<VerifiedBundle> future =
        joined(known(queue, 2), signed("a", next, 1)).verifyBy(queue);
    for (int i = 0; i < 2; i++) { // The look-up starts, and then times out.
      time.advance(Duration.ofSeconds(10));
      drain(queue);
    }
    assertEquals("KEY_LOOKUP_FAILED", verdict(future));
  }

  @Test
  void tagsCostTheSameHoweverManyPartsThereAre() {
    String[] tags = IntStream.range(0, 100).mapToObj(i -> "tag " + i).toArray(String[]::new);
    List<Long> costs = new ArrayList<>();
    for (int parts : new int[] {1, 100}) {
      Bundled list = packed(forge.chain(parts, true));
      VerifyQueue plain = stepped(trust).build();
      VerifyQueue tagged = stepped(trust).build();
      assertFalse(list.submitTo(plain).isDone() || list.submitTo(tagged, tags).isDone());
      costs.add(tagged.stats().depthBytes() - plain.stats().depthBytes());
    }
    assertTrue(costs.get(0) > 0);
    assertEquals(costs.get(0), costs.get(1));
  }

  /** Rescanning the parts at each verdict would take minutes, and so pass the test's timeout. */
  @Test
  void twoHundredThousandPartsAreDecidedOneByOne() {
    forge.roots = false;
    Bundled list = packed(forge.chain(200_000, true));
    VerifyQueue queue = stepped(trust).policy(Policy.STRICT).build();
    key.beforeCheck = seal -> key.checks.clear();
    assertEquals("valid", verify(queue, list));
    assertEquals(200_000, queue.stats().publicKeyChecks());
  }
}
