package org.splicesig.races;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.races.Outcomes.assertOutcome;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.Bundle;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.SignQueue;
import org.splicesig.StandaloneVerifier;
import org.splicesig.VerifiedBundle;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.races.VerifyQueueRaces.Revocation;
import org.splicesig.verify.VerifyQueue;

/** Lists and bundles of two parts, whose one future depends on two batches or two checks. */
class BundleRaces {
  private static final HashKey KEY = new HashKey("a");
  private static final HashKey NEXT = new HashKey("next");
  private static final Message FIRST = Message.of("first");
  private static final Message SECOND = Message.of("second");
  private static final MessageList BOTH = MessageList.ofMessages(List.of(FIRST, SECOND));

  private final byte[] bundle;

  BundleRaces() throws Exception {
    bundle = Bundle.pack(BOTH, List.of(KEY.sign(FIRST), NEXT.sign(SECOND)));
  }

  @Test
  void aListsLastBatchAgainstCancellingAndClose() throws Exception {
    Race.explore(
        () -> {
          SignQueue queue = SignQueueRaces.builder(KEY.sealer()).maxBatch(1).stepped().build();
          CompletableFuture<byte[]> signed = queue.signBundle(BOTH);
          queue.process();
          assertOutcome(signed, "WAITING");
          return Race.of(
                  queue::process, () -> signed.cancel(false), () -> queue.close(Duration.ZERO))
              .then(
                  () -> {
                    assertOutcome(signed, "OK", "CANCELLED", "CLOSED");
                    if (!signed.isCompletedExceptionally()) {
                      new StandaloneVerifier(new TrustStore().add("a", KEY))
                          .verifyBundle("a", BOTH, signed.join());
                    }
                    SignQueueRaces.assertSettledOnce(queue, 2);
                    assertEquals(0, queue.stats().depthBytes());
                  });
        });
  }

  @Test
  void aBundlesChecksAgainstCancellingAndClose() throws Exception {
    Race.explore(
        () -> {
          VerifyQueue queue =
              VerifyQueueRaces.builder(new TrustStore().add("a", KEY).add("a", NEXT)).build();
          CompletableFuture<VerifiedBundle> verdict = queue.submitBundle("a", BOTH, bundle, "tag");
          CompletableFuture<Boolean> bundleFirst =
              queue.forceTag("tag").thenApply(over -> verdict.isDone());
          return Race.of(
                  () -> VerifyQueueRaces.drain(queue),
                  () -> verdict.cancel(false),
                  () -> queue.close(Duration.ZERO))
              .then(
                  () -> {
                    assertOutcome(verdict, "OK", "CANCELLED", "CLOSED");
                    assertTrue(bundleFirst.getNow(false));
                    VerifyQueueRaces.assertSettledOnce(queue, 2);
                  });
        });
  }

  @ParameterizedTest
  @EnumSource
  void theLastPartsCheckAgainstRevokingTheFirstsKey(Revocation revocation) throws Exception {
    Race.explore(
        () -> {
          AtomicBoolean revoked = new AtomicBoolean();
          AtomicBoolean checkedInTime = new AtomicBoolean();
          VerifyingKey watched =
              new VerifyingKey(NEXT.algorithm(), NEXT.encoded()) {
                @Override
                public boolean verifySeal(byte[] data, byte[] seal) {
                  checkedInTime.set(!revoked.get());
                  return NEXT.verifySeal(data, seal);
                }
              };
          TrustStore store = new TrustStore().add("a", KEY).add("a", watched);
          VerifyQueue queue = VerifyQueueRaces.builder(revocation.source(store)).build();
          CompletableFuture<VerifiedBundle> verdict = queue.verifyBundle("a", BOTH, bundle);
          while (queue.stats().publicKeyChecks() == 0) {
            queue.process();
          }
          assertOutcome(verdict, "WAITING");
          return Race.of(
                  queue::process,
                  () -> {
                    revocation.apply(queue, store);
                    revoked.set(true);
                  })
              .then(
                  () -> {
                    VerifyQueueRaces.drain(queue);
                    assertOutcome(
                        verdict, "KEY_REVOKED", checkedInTime.get() ? "OK" : "KEY_REVOKED");
                    VerifyQueueRaces.assertSettledOnce(queue, 2);
                  });
        });
  }
}
