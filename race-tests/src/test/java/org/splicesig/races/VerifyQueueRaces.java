package org.splicesig.races;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.races.Outcomes.assertOutcome;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.ManualTime;
import org.splicesig.Message;
import org.splicesig.Verified;
import org.splicesig.keys.KeyResolver;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.verify.Policy;
import org.splicesig.verify.VerifyQueue;
import org.splicesig.verify.VerifyStats;

class VerifyQueueRaces {
  private static final HashKey KEY = new HashKey("a");
  private static final Message FIRST = Message.of("first");
  private static final Message SECOND = Message.of("second");

  // Of separate epochs, so that neither vouches for the other.
  private static final byte[] ON_FIRST = KEY.sign(FIRST);
  private static final byte[] ON_SECOND = KEY.sign(SECOND);

  /** The ways to stop trusting a key. */
  enum Revocation {
    ON_THE_QUEUE,
    IN_THE_STORE,
    BEHIND_A_RESOLVER;

    @SuppressWarnings("UnnecessaryMethodReference") // It hides the store, so that keys are cached.
    KeyResolver source(TrustStore store) {
      return this == BEHIND_A_RESOLVER ? store::resolve : store;
    }

    void apply(VerifyQueue queue, TrustStore store) {
      if (this == ON_THE_QUEUE) {
        queue.revoke("a", KEY.id());
        return;
      }
      store.revoke("a", KEY.id());
      if (this == BEHIND_A_RESOLVER) {
        queue.invalidate("a");
      }
    }
  }

  /** So few entries mean one slot, so that all threads meet at one checker and one shortcut. */
  static VerifyQueue.Builder builder(KeyResolver keys) {
    return VerifyQueue.builder(keys)
        .stepped()
        .policy(Policy.DEFERRED)
        .rememberedEntries(32)
        .timeSource(new ManualTime(HashKey.START));
  }

  private static VerifyQueue.Builder builder() {
    return builder(new TrustStore().add("a", KEY));
  }

  static void drain(VerifyQueue queue) {
    while (queue.process()) {}
  }

  /** A message that settled twice or never would leave the counts wrong. */
  static void assertSettledOnce(VerifyQueue queue, int messages) {
    VerifyStats stats = queue.stats();
    long failed =
        Stream.concat(stats.rejected().values().stream(), stats.undecided().values().stream())
            .mapToLong(Long::longValue)
            .sum();
    assertEquals(messages, stats.valid() + failed + stats.cancelled());
    assertEquals(0, stats.depth());
    assertEquals(0, stats.depthBytes());
  }

  @Test
  void submitAgainstClose() throws Exception {
    Race.explore(
        () -> {
          VerifyQueue queue = builder().build();
          AtomicReference<CompletableFuture<Verified>> verdict = new AtomicReference<>();
          return Race.of(() -> verdict.set(queue.submit("a", FIRST, ON_FIRST)), queue::close)
              .then(
                  () -> {
                    assertOutcome(verdict.get(), "OK", "CLOSED");
                    assertSettledOnce(queue, 1);
                  });
        });
  }

  @Test
  void aCheckAgainstCloseWithNoTimeLeft() throws Exception {
    Race.explore(
        () -> {
          VerifyQueue queue = builder().build();
          CompletableFuture<Verified> verdict = queue.verify("a", FIRST, ON_FIRST);
          return Race.of(
                  queue::process,
                  () -> {
                    queue.close(Duration.ZERO);
                    assertOutcome(verdict, "OK", "CLOSED");
                  })
              .then(() -> assertSettledOnce(queue, 1));
        });
  }

  @Test
  void aCheckThatDecidesNothingAgainstClose() throws Exception {
    Race.explore(
        () -> {
          VerifyQueue queue = builder().build();
          CompletableFuture<Verified> first = queue.verify("a", FIRST, ON_FIRST);
          CompletableFuture<Verified> second = queue.submit("a", SECOND, ON_SECOND);
          return Race.of(
                  queue::process,
                  () -> {
                    first.cancel(false);
                    queue.close();
                    assertOutcome(second, "OK");
                  })
              .then(() -> assertSettledOnce(queue, 2));
        });
  }

  @Test
  void cancellingAgainstTheVerdict() throws Exception {
    Race.explore(
        () -> {
          VerifyQueue queue = builder().build();
          CompletableFuture<Verified> cancelled = queue.verify("a", FIRST, ON_FIRST);
          CompletableFuture<Verified> sibling = queue.verify("a", FIRST, ON_FIRST);
          return Race.of(queue::process, () -> cancelled.cancel(false))
              .then(
                  () -> {
                    assertOutcome(cancelled, "OK", "CANCELLED");
                    assertOutcome(sibling, "OK");
                    assertSettledOnce(queue, 2);
                  });
        });
  }

  @Test
  void submitAndForceAgainstACheck() throws Exception {
    Race.explore(
        () -> {
          VerifyQueue queue = builder().build();
          CompletableFuture<Verified> first = queue.submit("a", FIRST, ON_FIRST, "tag");
          queue.force(first);
          AtomicReference<CompletableFuture<Boolean>> bothFirst = new AtomicReference<>();
          return Race.of(
                  queue::process,
                  () -> {
                    CompletableFuture<Verified> again = queue.submit("a", FIRST, ON_FIRST, "tag");
                    bothFirst.set(
                        queue.forceTag("tag").thenApply(over -> first.isDone() && again.isDone()));
                  })
              .then(
                  () -> {
                    drain(queue);
                    assertTrue(bothFirst.get().getNow(false));
                    assertEquals(1, queue.stats().publicKeyChecks());
                    assertSettledOnce(queue, 2);
                  });
        });
  }

  @Test
  void aForceWakesTheWorker() throws Exception {
    Race.exploreWithWorkers(
        () -> {
          VerifyQueue queue = builder().threads(1).build();
          return Race.of(
              () -> {
                CompletableFuture<Verified> first = queue.submit("a", FIRST, ON_FIRST);
                CompletableFuture<Verified> second = queue.submit("a", SECOND, ON_SECOND, "tag");
                queue.force(first);
                queue.forceTag("tag").join();
                assertOutcome(second, "OK");
                first.join();
                queue.close();
                assertSettledOnce(queue, 2);
              });
        });
  }

  @ParameterizedTest
  @EnumSource
  void aShortcutAgainstRevocation(Revocation revocation) throws Exception {
    Race.explore(
        () -> {
          TrustStore store = new TrustStore().add("a", KEY);
          VerifyQueue queue = builder(revocation.source(store)).build();
          CompletableFuture<Verified> first = queue.verify("a", FIRST, ON_FIRST);
          drain(queue);
          assertOutcome(first, "OK");
          AtomicReference<CompletableFuture<Verified>> during = new AtomicReference<>();
          return Race.of(
                  () -> during.set(queue.verify("a", FIRST, ON_FIRST)),
                  () -> revocation.apply(queue, store))
              .then(
                  () -> {
                    CompletableFuture<Verified> after = queue.verify("a", FIRST, ON_FIRST);
                    drain(queue);
                    assertOutcome(during.get(), "OK", "KEY_REVOKED");
                    assertOutcome(after, "KEY_REVOKED");
                    assertSettledOnce(queue, 3);
                  });
        });
  }

  @ParameterizedTest
  @EnumSource
  void aCheckAgainstRevocation(Revocation revocation) throws Exception {
    Race.explore(
        () -> {
          AtomicBoolean revoked = new AtomicBoolean();
          AtomicBoolean checkedInTime = new AtomicBoolean();
          VerifyingKey watched =
              new VerifyingKey(KEY.algorithm(), KEY.encoded()) {
                @Override
                public boolean verifySeal(byte[] data, byte[] seal) {
                  checkedInTime.set(!revoked.get());
                  return KEY.verifySeal(data, seal);
                }
              };
          TrustStore store = new TrustStore().add("a", watched);
          VerifyQueue queue = builder(revocation.source(store)).build();
          CompletableFuture<Verified> verdict = queue.submit("a", FIRST, ON_FIRST);
          drain(queue);
          queue.force(verdict);
          return Race.of(
                  queue::process,
                  () -> {
                    revocation.apply(queue, store);
                    revoked.set(true);
                  })
              .then(
                  () -> {
                    drain(queue);
                    assertOutcome(
                        verdict, "KEY_REVOKED", checkedInTime.get() ? "OK" : "KEY_REVOKED");
                    assertSettledOnce(queue, 1);
                  });
        });
  }

  @Test
  void aLookupsAnswerAgainstInvalidation() throws Exception {
    Race.explore(
        () -> {
          CompletableFuture<List<TrustedKey>> stale = new CompletableFuture<>();
          KeyResolver keys =
              signer -> stale.isDone() ? CompletableFuture.completedFuture(List.of()) : stale;
          VerifyQueue queue = builder(keys).build();
          CompletableFuture<Verified> verdict = queue.verify("a", FIRST, ON_FIRST);
          drain(queue);
          return Race.of(
                  () -> stale.complete(List.of(TrustedKey.of(KEY))), () -> queue.invalidate("a"))
              .then(
                  () -> {
                    drain(queue);
                    assertOutcome(verdict, "UNKNOWN_KEY");
                  });
        });
  }

  @Test
  void submitAgainstRotation() throws Exception {
    Race.explore(
        () -> {
          TrustStore store = new TrustStore().add("a", KEY);
          VerifyQueue queue = builder(store).build();
          List<TrustedKey> rotated =
              List.of(
                  TrustedKey.of(new HashKey("next")),
                  TrustedKey.of(KEY).withNotAfter(HashKey.START.plusMillis(1)));
          return Race.of(
              () -> store.replace("a", rotated),
              () -> {
                CompletableFuture<Verified> verdict = queue.verify("a", FIRST, ON_FIRST);
                drain(queue);
                assertOutcome(verdict, "OK");
              });
        });
  }

  @Test
  void twoSubmittersShareAHashChecker() throws Exception {
    Race.explore(
        () -> {
          VerifyQueue queue = builder().build();
          CompletableFuture<Verified> first = queue.submit("a", FIRST, ON_FIRST);
          return Race.of(
                  () -> assertOutcome(queue.submit("a", SECOND, ON_FIRST), "MISMATCH"),
                  () -> assertOutcome(queue.submit("a", SECOND, ON_SECOND), "WAITING"))
              .then(() -> assertOutcome(first, "WAITING"));
        });
  }
}
