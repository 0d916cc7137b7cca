package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.verify.Verdicts.START;
import static org.splicesig.verify.Verdicts.drain;
import static org.splicesig.verify.Verdicts.repeat;
import static org.splicesig.verify.Verdicts.stepped;
import static org.splicesig.verify.Verdicts.submit;
import static org.splicesig.verify.Verdicts.verdict;
import static org.splicesig.verify.Verdicts.verdicts;
import static org.splicesig.verify.Verdicts.verify;

import com.google.protobuf.ByteString;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.Verified;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;

/**
 * Invariants 2, 3 and 6, and the ways in which the paper's own implementation accepts forgeries.
 */
class ForgeryTest {
  private final CountingKey key = new CountingKey("a");
  private final Forge forge = new Forge("a", key);
  private final TrustStore trust = new TrustStore().add("a", key);
  private final VerifyQueue queue = stepped(trust).build();

  @ParameterizedTest
  @ValueSource(ints = {-1, Integer.MIN_VALUE, 1, 2, 1 << 20, Integer.MAX_VALUE})
  void aLeafIndexOutOfRangeIsMalformed(int index) {
    Item item = forge.genuine();
    assertEquals("valid", verify(queue, item));
    Item moved = item.edit(s -> s.setLeafIndex(index));
    assertEquals("malformed", verify(queue, moved));
    assertEquals("malformed", Verdicts.alone(trust, moved));
  }

  @Test
  void aMismatchIsNeverOverriddenByItsHeadsSuccess() {
    Item item = forge.genuine();
    CompletableFuture<Verified> right = submit(queue, item);
    Item other = new Item("a", Message.of("other"), item.signature());
    CompletableFuture<Verified> wrong = submit(queue, other);
    assertEquals("mismatch", verdict(wrong));
    assertEquals("valid", verify(queue, forge.genuine()));
    assertEquals(List.of("valid", "mismatch"), verdicts(List.of(right, wrong)));
    assertEquals("mismatch", verify(queue, other));
    assertEquals(Map.of(RejectedException.Reason.MISMATCH, 2L), queue.stats().rejected());
  }

  @Test
  void aFailedSpliceLeavesNoEdge() {
    Item forgery = new Forge("a", key).forged();
    forge.chain(3, true);
    Item carrier = forge.genuine(0, 1);
    Item grafted =
        carrier.edit(
            s ->
                s.setSplices(
                    1,
                    s.getSplices(1).toBuilder()
                        .setEntryId(ByteString.copyFrom(forgery.entryId()))));
    List<CompletableFuture<Verified>> futures = submit(queue, List.of(forgery, carrier, grafted));
    assertEquals("valid", verify(queue, carrier));
    assertEquals("mismatch", verify(queue, grafted));
    assertEquals(List.of("waiting", "valid", "mismatch"), verdicts(futures));
    assertEquals("bad-seal", verify(queue, forgery));
  }

  @Test
  void aWrongKeyHeadCannotTakeARealIndex() {
    forge.genuine();
    Item impostor = forge.head(new CountingKey("b"));
    List<CompletableFuture<Verified>> futures =
        submit(queue, List.of(impostor, forge.genuine(), forge.genuine()));
    queue.forceAll();
    drain(queue);
    assertEquals(List.of("bad-seal", "valid", "valid"), verdicts(futures));
  }

  @Test
  void theCallerNamesTheSigner() {
    CountingKey keyOfB = new CountingKey("b");
    trust.add("b", keyOfB);
    Item byB = new Forge("b", keyOfB).genuine();
    assertEquals("valid", verify(queue, byB));
    assertEquals("unknown-key", verify(queue, byB.from("a")));
    assertEquals("unknown-key", verify(queue, byB.from("nobody")));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "b"})
  void aSpliceCarriesNoTrustToAnotherKey(String owner) {
    CountingKey second = new CountingKey("second");
    trust.add(owner, second);
    Forge other = new Forge(owner, second);
    Item forgery = other.append(forge.forged());
    CompletableFuture<Verified> waiting = submit(queue, forgery);
    assertEquals("valid", verify(queue, other.genuine(0)));
    assertEquals("waiting", verdict(waiting));
    assertEquals("bad-seal", verify(queue, forgery));
  }

  @Test
  void anUncheckedOrRejectedHeadVouchesForNothing() {
    Item forgery = forge.forged();
    Item above = forge.forged();
    assertEquals("waiting", verdict(submit(queue, above)));
    assertEquals("bad-seal", verify(queue, above));
    assertEquals("bad-seal", verify(queue, forgery));

    // Sealed with the real key, but after it was retired.
    trust.add("a", TrustedKey.of(key).withNotAfter(START.plusSeconds(1)));
    Item backdated = forge.forged();
    forge.time = START.plusSeconds(1);
    assertEquals("key-not-valid-then", verify(queue, forge.genuine()));
    assertEquals("bad-seal", verify(queue, backdated));
  }

  @Test
  void aGoodSpliceDoesNotExcuseAHeadsOwnTime() {
    trust.add("a", TrustedKey.of(key).withNotBefore(START.plusMillis(1)));
    Item early = forge.genuine();
    forge.time = START.plusMillis(1);
    assertEquals("valid", verify(queue, forge.genuine()));
    assertEquals("key-not-valid-then", verify(queue, early));
  }

  @Test
  void onlyStrictCatchesASignerVouchingForItsOwnBadSeal() {
    Item bad = forge.forged();
    Item voucher = forge.genuine(0);
    VerifyQueue strict = stepped(trust).policy(Policy.STRICT).build();
    for (VerifyQueue each : List.of(queue, strict)) {
      List<CompletableFuture<Verified>> futures = submit(each, List.of(bad, voucher));
      assertEquals("valid", verify(each, voucher));
      assertEquals(each == strict ? "bad-seal" : "valid", verdict(futures.get(0)));
    }
    VerifyQueue later = stepped(trust).policy(Policy.STRICT).build();
    assertEquals(
        List.of("valid", "valid", "bad-seal"),
        List.of(verify(later, voucher), verify(later, voucher), verify(later, bad)));
  }

  @Test
  void aStrictViewChecksSealsThatTheRestOfTheQueueTakesOnTrust() {
    Item bad = forge.forged();
    Item good = forge.genuine();
    Item voucher = forge.genuine(0);
    List<CompletableFuture<Verified>> strict = submit(queue.strict(), List.of(bad, good));
    assertEquals("valid", verify(queue, voucher));
    assertEquals(repeat(2, "waiting"), verdicts(strict));
    for (int repeats = 0; repeats < 2; repeats++) {
      assertFalse(submit(queue, good).join().sealChecked());
      assertTrue(submit(queue, voucher).join().sealChecked());
      assertEquals("waiting", verdict(submit(queue.strict(), good)));
    }
    queue.forceAll();
    drain(queue);
    assertEquals(List.of("bad-seal", "valid"), verdicts(strict));
    assertTrue(submit(queue.strict(), good).join().sealChecked());
    assertEquals(3, queue.stats().publicKeyChecks());
  }

  @Test
  void aForceCostsAtMostThreeChecksAndARepeatedForgeryNone() {
    CompletableFuture<Verified> genuine = submit(queue, forge.genuine());
    List<Item> forgeries = forge.chain(50, false);
    List<CompletableFuture<Verified>> futures = submit(queue, forgeries);
    queue.force(genuine);
    drain(queue);
    assertEquals("valid", verdict(genuine));
    assertEquals(3, queue.stats().publicKeyChecks());
    queue.forceAll();
    drain(queue);
    assertEquals(repeat(50, "bad-seal"), verdicts(futures));
    assertEquals(repeat(50, "bad-seal"), verdicts(submit(queue, forgeries)));
    assertEquals(51, queue.stats().publicKeyChecks());
  }

  @Test
  void aCheckThatThrowsIsNoVerdictAndSpoilsNothingBeneathIt() {
    Item beneath = forge.genuine();
    Item poison = forge.genuine();
    key.beforeCheck =
        seal -> {
          if (Arrays.equals(seal, poison.signature().getSeal().toByteArray())) {
            throw new UnsatisfiedLinkError();
          }
        };
    CompletableFuture<Verified> undecided = submit(queue, poison);
    assertEquals("valid", verify(queue, beneath));
    assertEquals("UNAVAILABLE", verdict(undecided));
    assertEquals("UNAVAILABLE", Verdicts.alone(trust, poison));
    key.beforeCheck = seal -> {};
    assertEquals("valid", verify(queue, poison));
  }

  @Test
  void goodRootsThatAForgerPutOnItsPathCountTowardsAForcesThreeChecks() {
    VerifyQueue queue = stepped(trust).build();
    int pairs = 8;
    List<CompletableFuture<Verified>> older = new ArrayList<>();
    List<CompletableFuture<Verified>> newer = new ArrayList<>();
    for (int i = 0; i < pairs; i++) {
      Forge epoch = new Forge("a", key);
      epoch.time = START.plusMillis(i);
      older.add(submit(queue, epoch.genuine()));
      newer.add(submit(queue, forge.append(epoch.genuine())));
    }
    older.add(submit(queue, forge.forged(IntStream.range(0, pairs).toArray())));
    submit(queue, forge.chain(2 * pairs, false));
    // These use up the forgeries, and leave the unrelated newer heads on one path.
    for (CompletableFuture<Verified> future : older) {
      queue.force(future);
      drain(queue);
    }
    long before = queue.stats().publicKeyChecks();
    queue.force(newer.get(0));
    drain(queue);
    assertEquals("valid", verdict(newer.get(0)));
    assertEquals(3, queue.stats().publicKeyChecks() - before);
  }
}
