package org.splicesig.verify;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.splicesig.ManualTime;
import org.splicesig.Message;
import org.splicesig.MessageRange;
import org.splicesig.RejectedException;
import org.splicesig.StandaloneVerifier;
import org.splicesig.UndecidedException;
import org.splicesig.VerificationException;
import org.splicesig.Verified;
import org.splicesig.VerifiedBundle;
import org.splicesig.keys.KeyResolver;

/** Submits items, and spells outcomes as the format's vectors do. */
final class Verdicts {
  static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  private Verdicts() {}

  static VerifyQueue.Builder stepped(KeyResolver keys) {
    return VerifyQueue.builder(keys)
        .stepped()
        .policy(Policy.DEFERRED)
        .timeSource(new ManualTime(START));
  }

  /** Hides a store behind a plain resolver, so that the queue caches its answers. */
  @SuppressWarnings("UnnecessaryMethodReference")
  static KeyResolver cached(KeyResolver store) {
    return store::resolve;
  }

  static void drain(VerifyQueue queue) {
    for (int steps = 0; queue.process(); steps++) {
      assertTrue(steps < 1_000_000, "the queue never comes to rest");
    }
  }

  static CompletableFuture<Verified> submit(VerifyQueue queue, Item item, String... tags) {
    return item.submitTo(queue, tags);
  }

  static List<CompletableFuture<Verified>> submit(VerifyQueue queue, List<Item> items) {
    return items.stream().map(item -> submit(queue, item)).toList();
  }

  /** Forces one item through a stepped queue. */
  static String verify(VerifyQueue queue, Item item) {
    CompletableFuture<Verified> future = queue.verify(item.signer(), item.message(), item.bytes());
    drain(queue);
    return verdict(future);
  }

  static String verify(VerifyQueue queue, Bundled list) {
    CompletableFuture<VerifiedBundle> future = list.verifyBy(queue);
    drain(queue);
    return verdict(future);
  }

  /** Spells a verdict and, for a success, all that it says except whose seal was checked. */
  static String outcome(CompletableFuture<?> future) {
    if (!verdict(future).equals("valid")) {
      return verdict(future);
    }
    return parts(future).stream()
        .map(
            p ->
                List.of(
                    p.range(),
                    p.verified().signer(),
                    p.verified().keyId(),
                    p.verified().signedAt()))
        .toList()
        .toString();
  }

  /** Returns a success's parts, where a single message is one part. */
  static List<VerifiedBundle.Part> parts(CompletableFuture<?> valid) {
    return valid.join() instanceof VerifiedBundle bundle
        ? bundle.parts()
        : List.of(new VerifiedBundle.Part(new MessageRange(0, 1), (Verified) valid.join()));
  }

  /** Spells a verdict without its range. */
  static String reason(CompletableFuture<?> future) {
    return verdict(future).replaceFirst(" at .*", "");
  }

  static String verdict(CompletableFuture<?> future) {
    if (future.isCancelled()) {
      return "cancelled";
    }
    return future.handle((verified, e) -> e == null ? "valid" : spell(e)).getNow("waiting");
  }

  static List<String> verdicts(List<CompletableFuture<Verified>> futures) {
    return futures.stream().map(Verdicts::verdict).toList();
  }

  static List<String> repeat(int times, String verdict) {
    return Collections.nCopies(times, verdict);
  }

  static String alone(KeyResolver keys, String signer, Message message, byte[] signature) {
    try {
      assertEquals(
          signer, new StandaloneVerifier(keys).verify(signer, message, signature).signer());
      return "valid";
    } catch (VerificationException e) {
      return spell(e);
    }
  }

  static String alone(KeyResolver keys, Item item) {
    return alone(keys, item.signer(), item.message(), item.bytes());
  }

  private static String spell(Throwable failure) {
    return failure instanceof RejectedException rejected
        ? rejected.reason() + rejected.range().map(r -> " at " + r.from() + "-" + r.to()).orElse("")
        : ((UndecidedException) failure).reason().name();
  }
}
