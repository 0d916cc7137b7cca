package org.splicesig;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;

import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;

/** A queue that knows its key's terms releases nothing that those terms reject. */
class SigningTermsTest {
  private static final Instant END = Instant.parse("2030-01-01T00:00:00Z");
  private static final Message MESSAGE = Message.of("hi");

  private final SigningKey key = SigningKey.generate();
  private final TrustStore trust =
      new TrustStore().add("a", TrustedKey.of(key.publicKey()).withNotAfter(END));
  private final ManualTime time = new ManualTime(END.minusMillis(1));
  private final List<Runnable> seals = new ArrayList<>();
  private final SignQueue queue =
      SignQueue.builder(Sealer.of(key.publicKey(), this::sealLater))
          .terms(id -> trust.find("a", id))
          .sealsPerSecond(Double.POSITIVE_INFINITY)
          .timeSource(time)
          .stepped()
          .build();

  private CompletableFuture<byte[]> sealLater(byte[] data) {
    CompletableFuture<byte[]> seal = new CompletableFuture<>();
    seals.add(() -> seal.complete(key.seal(data).toCompletableFuture().join()));
    return seal;
  }

  private void finish() {
    while (queue.process()) {}
    seals.forEach(Runnable::run);
    while (queue.process()) {}
  }

  private static void assertRefused(CompletableFuture<byte[]> signed) {
    Throwable failure = signed.handle((signature, e) -> e).getNow(null);
    assertEquals(
        SignException.Reason.SEAL_FAILED, assertInstanceOf(SignException.class, failure).reason());
  }

  @Test
  void aMessageQueuedBeforeTheEndIsNotSignedAfterIt() throws Exception {
    CompletableFuture<byte[]> inTime = queue.sign(MESSAGE, "s");
    queue.process();
    CompletableFuture<byte[]> late = queue.sign(MESSAGE, "s");
    time.advance(Duration.ofMillis(1));
    finish();
    assertRefused(late);
    assertEquals(1, seals.size());
    new StandaloneVerifier(trust).verify("a", MESSAGE, inTime.join());

    trust.add("a", key.publicKey());
    CompletableFuture<byte[]> extended = queue.sign(MESSAGE, "s");
    finish();
    assertEquals(
        END, new StandaloneVerifier(trust).verify("a", MESSAGE, extended.join()).signedAt());
  }

  @Test
  void aRevocationOvertakesASealUnderWay() {
    CompletableFuture<byte[]> signed = queue.sign(MESSAGE);
    queue.process();
    trust.revoke("a");
    finish();
    assertEquals(1, seals.size());
    assertRefused(signed);
  }
}
