package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.verify.Bundled.joined;
import static org.splicesig.verify.Bundled.packed;
import static org.splicesig.verify.Bundled.signed;
import static org.splicesig.verify.Verdicts.START;
import static org.splicesig.verify.Verdicts.drain;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.submit;
import static org.splicesig.verify.Verdicts.verdict;
import static org.splicesig.verify.Verdicts.verify;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.ManualTime;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.UndecidedException;
import org.splicesig.Verified;
import org.splicesig.VerifiedBundle;
import org.splicesig.keys.TrustStore;

/** Invariant 4 for bundles: forcing, cancelling, closing, and what the statistics then say. */
class BundleSettlementTest {
  private final CountingKey key = new CountingKey("a");
  private final CountingKey next = new CountingKey("next");
  private final Forge forge = new Forge("a", key);
  private final TrustStore trust = new TrustStore().add("a", key).add("a", next);
  private final ManualTime time = new ManualTime(START);
  private final VerifyQueue queue = stepped(trust).timeSource(time).build();
  private final Bundled first = signed("a", key, 2);
  private final Bundled second = signed("a", next, 3);
  private final Bundled both = joined(first, second);

  @AfterEach
  void nothingIsLeftCounted() {
    drain(queue);
    assertEquals(0, queue.stats().depth());
    assertEquals(0, queue.stats().depthBytes());
  }

  private Verifier verifier(boolean byDefaults) {
    return byDefaults ? new SinglesOnly(queue) : queue;
  }

  @Test
  void aBundleWaitsUntilItIsForcedOrOverdue() {
    CompletableFuture<VerifiedBundle> forced = both.submitTo(queue);
    CompletableFuture<VerifiedBundle> left = packed(forge.genuine()).submitTo(queue);
    drain(queue);
    assertEquals(6, queue.stats().depth());
    queue.forceBundle(forced);
    drain(queue);
    assertEquals("valid", verdict(forced));
    assertEquals("waiting", verdict(left));
    time.advance(queue.nextStepIn().orElseThrow());
    drain(queue);
    assertEquals("valid", verdict(left));
  }

  @Test
  void onlyThisQueuesOwnFutureCanBeForced() {
    CompletableFuture<VerifiedBundle> future = both.submitTo(queue);
    assertThrows(IllegalArgumentException.class, () -> queue.forceBundle(future.copy()));
    assertThrows(IllegalArgumentException.class, () -> stepped(trust).build().forceBundle(future));
    queue.forPeer("another view").forceBundle(future);
    drain(queue);
    queue.forceBundle(future);
    queue.forceBundle(future.copy());
    assertEquals("valid", verdict(future));
  }

  @Test
  void namesAreLimitedAsForAMessage() {
    String tooLong = "x".repeat(1025);
    assertThrows(IllegalArgumentException.class, () -> both.from(tooLong).verifyBy(queue));
    assertThrows(IllegalArgumentException.class, () -> both.from(tooLong).submitTo(queue));
    assertThrows(IllegalArgumentException.class, () -> both.submitTo(queue, tooLong));
  }

  @ParameterizedTest
  @ValueSource(strings = {"one", "other", ""})
  void aForceOfATagOrOfAllEndsAfterTheBundlesCallbacks(String tag) {
    List<String> events = new ArrayList<>();
    var unused =
        joined(both, signed("a", key, 1).withSpoiledSeal(), signed("a", next, 1))
            .submitTo(queue, "one", "other", "one")
            .whenComplete((verified, failure) -> events.add("bundle"));
    assertEquals("valid", verify(queue, first));
    assertTrue(queue.forceTag("a third").isDone());
    CompletableFuture<Void> over =
        (tag.isEmpty() ? queue.forceAll() : queue.forceTag(tag)).thenRun(() -> events.add("force"));
    drain(queue);
    assertTrue(over.isDone());
    assertEquals(List.of("bundle", "force"), events);
  }

  @Test
  void aTagForcesNoBundleThatIsSubmittedLater() {
    CompletableFuture<VerifiedBundle> earlier = first.submitTo(queue, "tag");
    CompletableFuture<Void> over = queue.forceTag("tag");
    CompletableFuture<VerifiedBundle> later = both.submitTo(queue, "tag");
    drain(queue);
    assertTrue(over.isDone());
    assertEquals("valid", verdict(earlier));
    assertEquals("waiting", verdict(later));
    queue.forceTag("tag");
    drain(queue);
    assertEquals("valid", verdict(later));
  }

  @Test
  void onePeersForgedBundlesDelayAnothersByAFewChecks() {
    for (int i = 0; i < 100; i++) {
      var unused = packed(forge.head(next), forge.head(next)).verifyBy(queue.forPeer("flood"));
    }
    CompletableFuture<VerifiedBundle> honest = both.verifyBy(queue.forPeer("honest"));
    while (!honest.isDone()) {
      assertTrue(queue.process());
    }
    assertEquals("valid", verdict(honest));
    assertTrue(queue.stats().publicKeyChecks() <= 4);
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void endingItsFutureWithdrawsEveryPartAndHarmsNoSibling(int way) {
    Item shared = forge.genuine();
    CompletableFuture<Verified> sibling = submit(queue, shared);
    long alone = queue.stats().depthBytes();
    CompletableFuture<VerifiedBundle> future = joined(both, packed(shared)).submitTo(queue, "tag");
    assertEquals("valid", verify(queue, first));
    CompletableFuture<Void> over = queue.forceTag("tag");
    assertTrue(
        switch (way) {
          case 0 -> future.cancel(false);
          case 1 -> future.completeExceptionally(new TimeoutException());
          default -> future.complete(null);
        });
    assertEquals(6, queue.stats().cancelled());
    assertEquals(1, queue.stats().depth());
    assertEquals(alone, queue.stats().depthBytes());
    queue.close();
    assertTrue(over.isDone());
    assertEquals("valid", verdict(sibling));
    assertEquals(Map.of(), next.checks);
  }

  @Test
  void cancellingDuringItsLastCheckCountsItOnce() {
    CompletableFuture<VerifiedBundle> future = both.verifyBy(queue);
    next.beforeCheck = seal -> future.cancel(false);
    drain(queue);
    assertEquals("cancelled", verdict(future));
    assertEquals(5, queue.stats().cancelled());
    assertEquals(0, queue.stats().valid());
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void closingDecidesWhatWaitsAndRefusesTheRest(boolean byDefaults) {
    Verifier verifier = verifier(byDefaults);
    CompletableFuture<VerifiedBundle> future = both.submitTo(verifier);
    verifier.close();
    assertEquals("valid", verdict(future));
    assertEquals("CLOSED", verdict(both.submitTo(verifier)));
  }

  @Test
  void closingWithNoTimeLeavesAHalfDecidedBundleUndecided() {
    CompletableFuture<VerifiedBundle> future = both.submitTo(queue, "tag");
    assertEquals("valid", verify(queue, first));
    CompletableFuture<Void> over = queue.forceTag("tag");
    queue.close(Duration.ZERO);
    assertEquals("CLOSED", verdict(future));
    assertTrue(over.isDone());
    assertEquals(Map.of(UndecidedException.Reason.CLOSED, 5L), queue.stats().undecided());
  }

  @Test
  void everyMessageIsCountedOnceUnderItsBundlesVerdict() {
    Bundled spoiled = joined(first, signed("a", key, 4).withSpoiledSeal(), second);
    for (int i = 0; i < 2; i++) { // By checks, and then from memory.
      assertEquals("valid", verify(queue, both));
      assertEquals("bad-seal at 2-6", verify(queue, spoiled));
    }
    assertEquals("mismatch at 0-3", verify(queue, both.with(second.messages())));
    assertEquals("malformed at 0-0", verify(queue, both.flip(0).with(MessageList.of(List.of()))));
    assertEquals(10, queue.stats().valid());
    assertEquals(
        Map.of(RejectedException.Reason.BAD_SEAL, 18L, RejectedException.Reason.MISMATCH, 3L),
        queue.stats().rejected());
    assertEquals(3, queue.stats().publicKeyChecks());
  }

  @Test
  void theDefaultsDeferNothingAndSubmitOneMessageOfEachPart() {
    CompletableFuture<VerifiedBundle> future =
        joined(packed(forge.chain(5, true)), second).submitTo(verifier(true), "tag");
    CompletableFuture<Boolean> bundleFirst = queue.forceTag("tag").thenApply(v -> future.isDone());
    assertEquals(6, queue.stats().depth());
    drain(queue);
    assertEquals(8, future.getNow(null).size());
    assertTrue(bundleFirst.getNow(false));
    assertEquals(2, queue.stats().publicKeyChecks());
  }

  @Test
  void theDefaultsGiveTheEarliestFailureAndDropThePartsAfterIt() {
    Bundled stranger = signed("a", new CountingKey("stranger"), 1);
    CompletableFuture<VerifiedBundle> future =
        joined(first.withSpoiledSeal(), stranger, second).submitTo(verifier(true));
    assertFalse(future.isDone());
    drain(queue);
    assertEquals("bad-seal at 0-2", verdict(future));
    assertEquals(Map.of(), next.checks);
  }

  @Test
  void cancellingByTheDefaultsWithdrawsEveryPart() {
    assertTrue(both.verifyBy(verifier(true)).cancel(false));
    assertEquals(2, queue.stats().cancelled());
  }
}
