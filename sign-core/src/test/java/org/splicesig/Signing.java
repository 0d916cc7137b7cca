package org.splicesig;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.VerifyingKey;

/** What the signing tests share. */
final class Signing {
  static final SigningKey KEY = SigningKey.generate();
  static final Instant START = Instant.parse("2030-01-01T00:00:00Z");

  private Signing() {}

  static Message message(int i) {
    return Message.of("message " + i);
  }

  static void drain(SignQueue queue) {
    while (queue.process()) {}
  }

  static SignatureInfo info(CompletableFuture<byte[]> signed) throws RejectedException {
    assertTrue(signed.isDone());
    return SignatureInfo.parse(signed.join());
  }

  static Head.History history(CompletableFuture<byte[]> signed) throws RejectedException {
    return info(signed).head().history().orElseThrow();
  }

  static Verified verify(Sealer key, Message message, byte[] signature)
      throws VerificationException {
    return new StandaloneVerifier(new TrustStore().add("a", key.publicKey()))
        .verify("a", message, signature);
  }

  static SignException.Reason failure(CompletableFuture<byte[]> signed) {
    Throwable thrown = assertThrows(CompletionException.class, () -> signed.getNow(null));
    return assertInstanceOf(SignException.class, thrown.getCause()).reason();
  }

  /** A sealer outside the process, whose answers the test gives. */
  static final class Remote implements Sealer {
    final List<byte[]> asked = new ArrayList<>();
    final List<CompletableFuture<byte[]>> answers = new ArrayList<>();
    final List<byte[]> appendedSeals = new ArrayList<>();

    @Override
    public VerifyingKey publicKey() {
      return KEY.publicKey();
    }

    @Override
    public CompletionStage<byte[]> seal(byte[] data) {
      asked.add(data);
      answers.add(new CompletableFuture<>());
      return answers.get(answers.size() - 1);
    }

    @Override
    public double sealsPerSecond() {
      return Double.POSITIVE_INFINITY;
    }

    @Override
    public void appended(byte[] head, byte @Nullable [] seal) {
      appendedSeals.add(seal);
    }

    void succeed(int call) {
      answers.get(call).complete(KEY.seal(asked.get(call)).join());
    }

    void fail(int call) {
      answers.get(call).completeExceptionally(new IOException("throttled"));
    }
  }
}
