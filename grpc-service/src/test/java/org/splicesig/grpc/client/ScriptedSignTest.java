package org.splicesig.grpc.client;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.client.Fixtures.HELLO;
import static org.splicesig.grpc.client.Fixtures.SIGNATURE;
import static org.splicesig.grpc.client.Fixtures.unsigned;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.splicesig.Message;
import org.splicesig.SignException.Reason;
import org.splicesig.Signer;
import org.splicesig.WhenFull;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.SignStreamResponse;

/** The signer against a server that fails in chosen ways. */
@SuppressWarnings("FutureReturnValueIgnored")
class ScriptedSignTest {
  private static final SignResult SIGNED =
      SignResult.newBuilder().setSignature(ByteString.copyFrom(SIGNATURE)).build();

  private final ScriptedServer<SignStreamRequest, SignStreamResponse> server;
  private final SplicesigClient client;

  ScriptedSignTest() throws IOException {
    server = new ScriptedServer<>(Methods.SIGN_STREAM);
    client = SplicesigClient.at(server.address());
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private static SignStreamResponse results(SignResult... results) {
    return SignStreamResponse.newBuilder().addAllResults(List.of(results)).build();
  }

  private static SignStreamResponse error(int code) {
    return results(
        SignResult.newBuilder().setError(ItemError.newBuilder().setCodeValue(code)).build());
  }

  @Test
  void itSendsDigestsOnTheStreamsRoute() throws InterruptedException {
    try (Signer signer = client.routes(100).signer("k")) {
      CompletableFuture<byte[]> signature = signer.sign(HELLO, "abc");
      var frame = server.next();
      assertEquals("86", frame.headers().get(Wire.ROUTE)); // SHA-256("abc") starts with 186.
      assertArrayEquals(HELLO.digest(), frame.request().getItems(0).getDigest().toByteArray());
      assertEquals("k", frame.request().getItems(0).getKey());
      frame.answer(results(SIGNED));
      assertArrayEquals(SIGNATURE, signature.join());
    }
  }

  @Test
  void theServersWordsStayOnOneLine() {
    ItemError error = ItemError.newBuilder().setCodeValue(1).setMessage("a\u001bb\nforged").build();
    assertEquals("a?b", RpcFailure.of(error).message());
  }

  @Test
  void whatMayPassIsRetried() throws InterruptedException {
    try (Signer signer = client.signer()) {
      CompletableFuture<byte[]> signature = signer.sign(HELLO);
      server.next().end(Status.UNAVAILABLE);
      server.next().end(Status.OK);
      server.next().answer(results());
      server.next().answer(results(SIGNED, SIGNED));
      server.next().answer(error(ErrorCode.ERROR_CODE_SEAL_FAILED_VALUE));
      server.next().answer(results(SIGNED));
      assertArrayEquals(SIGNATURE, signature.join());
    }
  }

  @Test
  void whatCannotPassFailsAtOnce() throws InterruptedException {
    try (Signer signer = client.timeout(Duration.ofDays(1)).signer()) {
      for (SignStreamResponse wrong :
          List.of(results(SIGNED), results(SignResult.getDefaultInstance()), error(99))) {
        CompletableFuture<byte[]> signature = signer.sign(Message.of("another"));
        server.next().answer(wrong);
        assertEquals(Reason.UNAVAILABLE, unsigned(signature));
      }
      for (Status refusal :
          List.of(Status.UNAUTHENTICATED, Status.PERMISSION_DENIED, Status.INVALID_ARGUMENT)) {
        CompletableFuture<byte[]> signature = signer.sign(HELLO);
        server.next().end(refusal);
        assertEquals(Reason.DENIED, unsigned(signature));
      }
    }
  }

  @Test
  void aStreamThatOutlivesItsTokenIsReopenedWithTheNewOne() throws InterruptedException {
    AtomicReference<String> token = new AtomicReference<>("old");
    try (Signer signer = client.token(token::get).signer()) {
      CompletableFuture<byte[]> signature = signer.sign(HELLO);
      var frame = server.next();
      token.set("new");
      frame.end(Status.UNAUTHENTICATED);
      frame = server.next();
      assertEquals("Bearer new", frame.headers().get(Wire.AUTHORIZATION));
      token.set("newer");
      frame.end(Status.UNAUTHENTICATED);
      assertEquals(Reason.DENIED, unsigned(signature));
    }
  }

  /** The supplier gives "old", and then "new" but for the call that is numbered as broken. */
  private void signsWithTheNewToken(int broken, Status... endings) {
    AtomicInteger calls = new AtomicInteger();
    AtomicReference<String> token = new AtomicReference<>("old");
    client.token(
        () -> {
          if (calls.incrementAndGet() == broken) {
            throw new IllegalStateException("the issuer is down");
          }
          return token.get();
        });
    try (Signer signer = client.signer()) {
      CompletableFuture<byte[]> signature = signer.sign(HELLO);
      Thread script =
          new Thread(
              () -> {
                try {
                  for (Status ending : endings) {
                    var frame = server.next();
                    token.set(ending.equals(Status.UNAUTHENTICATED) ? "new" : "old");
                    frame.end(ending);
                  }
                  server.next().answer(results(SIGNED));
                } catch (InterruptedException e) {
                  // The test has failed.
                }
              });
      script.start();
      try {
        assertArrayEquals(SIGNATURE, signature.join());
      } finally {
        script.interrupt();
      }
    }
  }

  @Test
  void aNewTokenIsTriedAfterAnOutageToo() {
    signsWithTheNewToken(0, Status.UNAVAILABLE, Status.UNAUTHENTICATED);
  }

  @Test
  void aSupplierThatFailsToRenewIsAskedAgain() {
    signsWithTheNewToken(2, Status.UNAUTHENTICATED);
  }

  @Test
  void aSilentServerTimesOutAndARefusalNeverWaits() {
    client.timeout(Duration.ofMillis(500)).capacity(1, 1).whenFull(WhenFull.REFUSE);
    // An executor that holds its tasks keeps the one place taken.
    CompletableFuture<Runnable> delivery = new CompletableFuture<>();
    try (Signer signer = client.executor(delivery::complete).signer()) {
      CompletableFuture<byte[]> signature = signer.sign(HELLO);
      assertEquals(Reason.OVERLOADED, unsigned(signer.sign(HELLO)));
      delivery.join().run();
      assertEquals(Reason.UNAVAILABLE, unsigned(signature));
    }
  }

  @Test
  void callbacksMayThrowSubmitAndCloseAndOthersMayCancel() throws InterruptedException {
    Signer signer = client.capacity(2, 1 << 20).signer();
    CompletableFuture<byte[]> cancelled = signer.sign(HELLO);
    var first = server.next();
    CompletableFuture<byte[]> kept = signer.sign(HELLO);
    var second = server.next();
    cancelled.cancel(false);
    kept.thenRun(
        () -> {
          throw new AssertionError("from a callback");
        });
    CompletableFuture<List<CompletableFuture<byte[]>>> later =
        kept.thenApply(
            signature -> {
              var three = List.of(signer.sign(HELLO), signer.sign(HELLO), signer.sign(HELLO));
              signer.close();
              return three;
            });
    first.answer(results(SIGNED));
    second.answer(results(SIGNED));
    server.next().answer(results(SIGNED, SIGNED));
    assertArrayEquals(SIGNATURE, later.join().get(1).join());
    assertEquals(Reason.OVERLOADED, unsigned(later.join().get(2)));
    assertEquals(Reason.CLOSED, unsigned(signer.sign(HELLO)));
    assertTrue(cancelled.isCancelled());
  }
}
