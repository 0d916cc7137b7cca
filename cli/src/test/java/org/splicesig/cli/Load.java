package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.function.BooleanSupplier;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.Signer;
import org.splicesig.verify.Verifier;

/** Signs and then verifies a run of messages and lists, and forges every tenth of them. */
final class Load {
  private static final int IN_FLIGHT = 4000;

  /** Longer than a request may be, so it travels in pieces. */
  private static final int LONG_LIST = 20_000;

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
      CompletableFuture<?> verdict;
      if (i == count / 2 - 1 || i == count / 2 + 1) {
        verdict = list(signer, verifier, i, LONG_LIST);
      } else if (i % 49 == 0) {
        verdict = list(signer, verifier, i, 1 + i % 300);
      } else {
        verdict = message(signer, verifier, i);
      }
      outcomes.add(
          verdict.handle(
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
      assertEquals(isForged(i) ? "mismatch" : "valid", outcomes.get(i).join(), "request " + i);
    }
  }

  private static boolean isForged(int request) {
    return request % 10 == 0;
  }

  private static boolean isDeferred(int request) {
    return request % 3 == 0;
  }

  private static CompletableFuture<?> message(Signer signer, Verifier verifier, int request) {
    Message signed = Message.of("message " + request);
    Message received = isForged(request) ? Message.of("forgery " + request) : signed;
    return signer
        .sign(signed, "room " + request % 50)
        .thenCompose(
            signature ->
                isDeferred(request)
                    ? verifier.submit("default", received, signature)
                    : verifier.verify("default", received, signature));
  }

  private static CompletableFuture<?> list(
      Signer signer, Verifier verifier, int request, int size) {
    List<Message> messages = new ArrayList<>();
    for (int i = 0; i < size; i++) {
      messages.add(Message.of(i + " in list " + request));
    }
    MessageList signed = MessageList.ofMessages(messages);
    if (isForged(request)) {
      messages.set(size / 2, Message.of("forgery " + request));
    }
    MessageList received = MessageList.ofMessages(messages);
    return signer
        .signBundle(signed, "room " + request % 50)
        .thenCompose(
            bundle ->
                isDeferred(request)
                    ? verifier.submitBundle("default", received, bundle)
                    : verifier.verifyBundle("default", received, bundle))
        .thenAccept(verified -> assertEquals(size, verified.size()));
  }

  private static void forceUntil(Verifier verifier, BooleanSupplier done) {
    Replica.await(
        () -> {
          verifier.forceAll();
          return done.getAsBoolean();
        });
  }
}
