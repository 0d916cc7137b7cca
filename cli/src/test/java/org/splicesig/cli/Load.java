package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.Signer;
import org.splicesig.verify.Verifier;

/** Signs and then verifies a run of messages, every tenth of them swapped for a forgery. */
final class Load {
  private static final int IN_FLIGHT = 4000;

  private Load() {}

  /** Runs {@code midway} with requests in flight, and fails unless each gets its right result. */
  static void run(Signer signer, Verifier verifier, int count, Runnable midway) {
    Semaphore room = new Semaphore(IN_FLIGHT);
    List<CompletableFuture<String>> outcomes = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      if (!room.tryAcquire()) {
        forceUntil(verifier, room::tryAcquire);
      }
      if (i == count / 2) {
        midway.run();
      }
      Message signed = Message.of("message " + i);
      Message received = i % 10 == 0 ? Message.of("forgery " + i) : signed;
      boolean deferred = i % 3 == 0;
      outcomes.add(
          signer
              .sign(signed, "room " + i % 50)
              .thenCompose(
                  signature ->
                      deferred
                          ? verifier.submit("default", received, signature)
                          : verifier.verify("default", received, signature))
              .handle(
                  (verified, failure) -> {
                    room.release();
                    return failure == null
                        ? "valid"
                        : failure.getCause() instanceof RejectedException e
                            ? e.reason().toString()
                            : failure.toString();
                  }));
    }
    forceUntil(verifier, () -> room.availablePermits() == IN_FLIGHT);
    for (int i = 0; i < count; i++) {
      assertEquals(i % 10 == 0 ? "mismatch" : "valid", outcomes.get(i).join(), "message " + i);
    }
  }

  private static void forceUntil(Verifier verifier, BooleanSupplier done) {
    Replica.await(
        () -> {
          verifier.forceAll();
          return done.getAsBoolean();
        });
  }
}
