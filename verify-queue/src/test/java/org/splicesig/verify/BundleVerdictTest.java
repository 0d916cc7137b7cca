package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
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
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.ManualTime;
import org.splicesig.MessageRange;
import org.splicesig.Verified;
import org.splicesig.VerifiedBundle;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;

/** Invariants 2, 3, 6 and 7 for bundles: how the verdicts on the parts make the whole's. */
class BundleVerdictTest {
  private final CountingKey key = new CountingKey("a");
  private final CountingKey next = new CountingKey("next");
  private final Forge forge = new Forge("a", key);
  private final TrustStore trust = new TrustStore().add("a", key).add("a", next);
  private final VerifyQueue queue = stepped(trust).build();

  private long checks() {
    return queue.stats().publicKeyChecks();
  }

  @Test
  void aSuccessSaysWhoSignedEachRangeWithWhichKeyAndWhen() {
    forge.time = START.plusSeconds(9);
    CompletableFuture<VerifiedBundle> future =
        joined(signed("a", next, 3), packed(forge.genuine())).verifyBy(queue);
    drain(queue);
    assertEquals(
        List.of(
            new VerifiedBundle.Part(
                new MessageRange(0, 3), new Verified("a", next.id(), START, true)),
            new VerifiedBundle.Part(
                new MessageRange(3, 4), new Verified("a", key.id(), forge.time, true))),
        future.getNow(null).parts());
  }

  @Test
  void aPartVouchesForMessagesByItsHeadAndItsSplices() {
    CompletableFuture<Verified> spliced = submit(queue, forge.genuine());
    forge.genuine(); // Never sent, so that only a splice reaches the first.
    CompletableFuture<Verified> previous = submit(queue, forge.genuine());
    assertEquals("valid", verify(queue, packed(forge.genuine(0))));
    assertEquals("valid", verdict(spliced));
    assertEquals("valid", verdict(previous));
    assertEquals(1, checks());
  }

  @Test
  void aMessageVouchesForPartsThatWaitOrComeLater() {
    List<Item> chain = forge.chain(4, true);
    CompletableFuture<VerifiedBundle> waiting = packed(chain.subList(1, 4)).submitTo(queue);
    assertEquals("valid", verify(queue, forge.genuine()));
    assertFalse(waiting.getNow(null).get(0).sealChecked());
    assertEquals("valid", verdict(packed(chain).submitTo(queue)));
    assertEquals(1, checks());
  }

  @Test
  void aKnownPartVouchesAtOnceForAnEarlierOneOfItsBundle() {
    Item first = forge.genuine();
    forge.genuine();
    Item last = forge.genuine(0);
    assertEquals("valid", verify(queue, last.edit(signature -> signature.clearSplices())));
    assertEquals("valid", verdict(packed(first, last).submitTo(queue)));
    drain(queue);
    assertEquals(3, queue.stats().valid());
    assertEquals(0, queue.stats().depthBytes());
  }

  @Test
  void aForgedPartOrAnotherKeysVouchesForNothing() {
    Item forged = forge.forged();
    assertEquals("bad-seal at 0-1", verify(queue, packed(forged, forge.forged(0))));

    Item again = forge.forged();
    Forge other = new Forge("a", next);
    other.append(again);
    assertEquals("bad-seal at 0-1", verify(queue, packed(again, other.genuine(0))));
  }

  @Test
  void oneSignersRememberedPartIsNotAnothers() {
    Bundled list = signed("a", key, 3);
    assertEquals("valid", verify(queue, list));
    assertEquals("unknown-key at 0-3", verify(queue, list.from("b")));
  }

  @Test
  void aStrictViewChecksEveryPartsOwnSeal() {
    Bundled vouched = packed(forge.forged(), forge.genuine());
    assertEquals("valid", verify(queue, vouched)); // Its signer is dishonest.
    assertEquals("bad-seal at 0-1", verify(queue.strict(), vouched));

    long before = checks();
    CompletableFuture<VerifiedBundle> future =
        packed(forge.chain(5, true)).verifyBy(queue.strict());
    drain(queue);
    assertTrue(future.getNow(null).parts().stream().allMatch(p -> p.verified().sealChecked()));
    assertEquals(5, checks() - before);
  }

  @Test
  void aChainOfPartsOrOnePartRepeatedTakesOneCheck() {
    assertEquals("valid", verify(queue, packed(forge.chain(100, true))));
    assertEquals(1, checks());
    Bundled part = signed("a", key, 2);
    assertEquals("valid", verify(queue, joined(part, part, part)));
    assertEquals(2, checks());
  }

  @Test
  void eachPartTakesAtMostThreeChecksUnderForgedRoots() {
    Bundled list = packed(forge.genuine(), new Forge("a", next).genuine());
    submit(queue, forge.chain(50, false));
    assertEquals("valid", verify(queue, list));
    assertEquals(3 + 1, checks());
  }

  @Test
  void noCheckIsSpentOnThePartsAfterAForgedOneOrOnItsReplay() {
    Bundled list = packed(forge.chain(1000, false));
    for (int i = 0; i < 3; i++) {
      assertEquals("bad-seal at 0-1", verify(queue, list));
    }
    assertEquals(3, checks());
    assertEquals(0, queue.stats().depthBytes());
  }

  @Test
  void theEarliestFailingPartGivesTheReasonThoughItFailsLast() {
    Bundled good = signed("a", key, 2);
    Bundled spoiled = signed("a", key, 3).withSpoiledSeal();
    Bundled stranger = signed("a", new CountingKey("stranger"), 4);
    CompletableFuture<VerifiedBundle> future = joined(good, spoiled, stranger).submitTo(queue);
    drain(queue);
    assertEquals("waiting", verdict(future));
    queue.forceBundle(future);
    drain(queue);
    assertEquals("bad-seal at 2-5", verdict(future));
    assertEquals("unknown-key at 2-6", verify(queue, joined(good, stranger, spoiled)));

    Bundled changed = joined(spoiled, good);
    assertEquals(
        "mismatch at 3-5", verify(queue, changed.with(joined(spoiled, good.cut(1, 0)).messages())));
    assertEquals("mismatch at 0-2", verify(queue, changed.with(good.messages())));
    assertEquals("malformed at 0-5", verify(queue, changed.flip(0)));
  }

  @Test
  void aPartThatCannotBeCheckedLeavesTheBundleUndecidedDespiteALaterRejection() {
    key.beforeCheck =
        seal -> {
          throw new IllegalStateException("the provider failed");
        };
    Bundled spoiled = signed("a", next, 3).withSpoiledSeal();
    assertEquals("UNAVAILABLE", verify(queue, joined(signed("a", key, 2), spoiled)));
  }

  /** Ways to stop trusting the key of a part that already has its verdict. */
  enum Change {
    REVOKED_IN_THE_STORE("key-revoked"),
    REVOKED_IN_THE_QUEUE("key-revoked"),
    REMOVED("unknown-key"),
    RETIRED("key-not-valid-then");

    final String reason;

    Change(String reason) {
      this.reason = reason;
    }
  }

  private void apply(Change change, VerifyQueue to) {
    switch (change) {
      case REVOKED_IN_THE_STORE -> trust.revoke("a", key.id());
      case REVOKED_IN_THE_QUEUE -> to.revoke("a", key.id());
      case REMOVED -> trust.replace("a", List.of(TrustedKey.of(next)));
      case RETIRED -> trust.add("a", TrustedKey.of(key).withNotAfter(START));
    }
  }

  /** Submits two parts, and has the one under {@link #key} decided while the other waits. */
  private CompletableFuture<VerifiedBundle> halfDecided(
      VerifyQueue in, Bundled decided, boolean first) {
    Bundled waiting = signed("a", next, 3);
    CompletableFuture<VerifiedBundle> future =
        (first ? joined(decided, waiting) : joined(waiting, decided)).submitTo(in);
    verify(in, decided);
    assertEquals("waiting", verdict(future));
    return future;
  }

  private static String forced(VerifyQueue in, CompletableFuture<VerifiedBundle> future) {
    in.forceBundle(future);
    drain(in);
    return verdict(future);
  }

  @ParameterizedTest
  @EnumSource
  void aChangeInTheStoreReachesAnAcceptedPart(Change change) {
    CompletableFuture<VerifiedBundle> first = halfDecided(queue, signed("a", key, 2), true);
    CompletableFuture<VerifiedBundle> last = halfDecided(queue, signed("a", key, 2), false);
    apply(change, queue);
    assertEquals(change.reason + " at 0-2", forced(queue, first));
    assertEquals(change.reason + " at 3-5", forced(queue, last));
  }

  @ParameterizedTest
  @EnumSource
  void aChangeOutranksABadSealThatWasFoundEarlier(Change change) {
    CompletableFuture<VerifiedBundle> future =
        halfDecided(queue, signed("a", key, 2).withSpoiledSeal(), false);
    apply(change, queue);
    assertEquals(change.reason + " at 3-5", forced(queue, future));
  }

  @ParameterizedTest
  @EnumSource
  void aChangeBehindAResolverReachesAnAcceptedPartOnInvalidation(Change change) {
    VerifyQueue cached = stepped(Verdicts.cached(trust)).build();
    CompletableFuture<VerifiedBundle> future = halfDecided(cached, signed("a", key, 2), true);
    apply(change, cached);
    cached.invalidate("a");
    assertEquals(change.reason + " at 0-2", forced(cached, future));
  }

  @ParameterizedTest
  @EnumSource
  void aChangeBehindAResolverReachesAnAcceptedPartOnExpiry(Change change) {
    ManualTime time = new ManualTime(START);
    VerifyQueue cached = stepped(Verdicts.cached(trust)).timeSource(time).build();
    CompletableFuture<VerifiedBundle> future = halfDecided(cached, signed("a", key, 2), true);
    apply(change, cached);
    time.advance(Duration.ofMinutes(5));
    assertEquals(change.reason + " at 0-2", forced(cached, future));
  }

  @ParameterizedTest
  @EnumSource
  void aChangeDuringTheLastPartsCheckIsSeen(Change change) {
    CompletableFuture<VerifiedBundle> future = halfDecided(queue, signed("a", key, 2), true);
    next.beforeCheck = seal -> apply(change, queue);
    assertEquals(change.reason + " at 0-2", forced(queue, future));
  }

  @ParameterizedTest
  @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "REVOKED_IN_THE_QUEUE")
  void theStandaloneVerifierAlsoSeesAChangeDuringALaterCheck(Change change) {
    Bundled list = joined(signed("a", key, 2), signed("a", next, 3));
    next.beforeCheck = seal -> apply(change, queue);
    assertEquals(change.reason + " at 0-2", verdict(list.alone(trust)));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void forgettingTheKeysOrWideningTheirTermsRejectsNothing(boolean invalidates) {
    trust.add("a", TrustedKey.of(key).withNotAfter(START.plusSeconds(1))).add("b", key);
    VerifyQueue cached = stepped(Verdicts.cached(trust)).keyCache(1, 1 << 20).build();
    CompletableFuture<VerifiedBundle> future = halfDecided(cached, signed("a", key, 2), true);
    trust.add("a", key);
    if (invalidates) {
      cached.invalidate("a");
    } else {
      assertEquals("valid", verify(cached, signed("b", key, 1)));
    }
    assertEquals("valid", forced(cached, future));
  }

  @Test
  void revokingAWaitingPartsKeyDecidesTheBundleThoughNoKeysAreKnown() {
    VerifyQueue cached = stepped(Verdicts.cached(trust)).build();
    CompletableFuture<VerifiedBundle> future = halfDecided(cached, signed("a", key, 2), true);
    cached.invalidate("a");
    cached.revoke("a", next.id());
    drain(cached);
    assertEquals("key-revoked at 2-5", verdict(future));
  }
}
