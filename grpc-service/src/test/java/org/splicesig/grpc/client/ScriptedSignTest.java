package org.splicesig.grpc.client;

import static java.util.Collections.nCopies;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.client.Fixtures.HELLO;
import static org.splicesig.grpc.client.Fixtures.RELEASED_SERVERS_ERROR;
import static org.splicesig.grpc.client.Fixtures.SIGNATURE;
import static org.splicesig.grpc.client.Fixtures.await;
import static org.splicesig.grpc.client.Fixtures.unsigned;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.splicesig.Bundle;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.SignException;
import org.splicesig.SignException.Reason;
import org.splicesig.Signer;
import org.splicesig.WhenFull;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.SignItem;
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

  /** Answers each item as if all its messages were {@code HELLO}. */
  private static void signHello(ScriptedServer.Frame<SignStreamRequest, SignStreamResponse> frame) {
    frame.answer(
        results(
            frame.request().getItemsList().stream()
                .map(item -> item.hasList() ? bundleOfHellos(size(item)) : SIGNED)
                .toArray(SignResult[]::new)));
  }

  private static SignResult bundleOfHellos(int count) {
    try {
      MessageList hellos = MessageList.ofMessages(nCopies(count, HELLO));
      byte[] bundle = Bundle.pack(hellos, nCopies(count, SIGNATURE));
      return SignResult.newBuilder().setBundle(ByteString.copyFrom(bundle)).build();
    } catch (RejectedException e) {
      throw new AssertionError(e);
    }
  }

  private static int size(SignItem item) {
    return item.getList().getDigests().size() / Wire.DIGEST_BYTES;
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
      assertArrayEquals(
          HELLO.digest(), frame.request().getItems(0).getList().getDigests().toByteArray());
      assertEquals("k", frame.request().getItems(0).getKey());
      signHello(frame);
      assertArrayEquals(SIGNATURE, await(signature));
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
      signHello(server.next());
      assertArrayEquals(SIGNATURE, await(signature));
    }
  }

  @Test
  void whatCannotPassFailsAtOnce() throws InterruptedException {
    try (Signer signer = client.timeout(Duration.ofDays(1)).signer()) {
      for (SignStreamResponse wrong :
          List.of(
              results(SIGNED),
              results(bundleOfHellos(1)),
              results(SIGNED), // Now that the server knows lists, the message goes alone.
              results(bundleOfHellos(1)),
              results(SignResult.getDefaultInstance()),
              error(99))) {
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
                  signHello(server.next());
                } catch (InterruptedException e) {
                  // The test has failed.
                }
              });
      script.start();
      try {
        assertArrayEquals(SIGNATURE, await(signature));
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
    signHello(first);
    signHello(second);
    signHello(server.next());
    assertArrayEquals(SIGNATURE, await(await(later).get(1)));
    assertEquals(Reason.OVERLOADED, unsigned(later.join().get(2)));
    assertEquals(Reason.CLOSED, unsigned(signer.sign(HELLO)));
    assertTrue(cancelled.isCancelled());
  }

  @Test
  void singlesTravelAsAListForEachStreamAndContextAndFailApart() throws InterruptedException {
    try (Signer signer = client.routes(1).signer()) {
      // A callback runs on the client's thread, so all that it submits is queued together.
      CompletableFuture<List<CompletableFuture<byte[]>>> submitted =
          signer
              .sign(HELLO)
              .thenApply(
                  first -> {
                    List<CompletableFuture<byte[]>> all = new ArrayList<>();
                    for (int i = 0; i < 50; i++) {
                      all.add(signer.sign(HELLO, "a"));
                      all.add(signer.sign(HELLO.withContext("denied"), "a"));
                      all.add(signer.sign(HELLO, "b"));
                    }
                    all.add(signer.sign(HELLO, "c"));
                    return all;
                  });
      signHello(server.next());
      var frame = server.next();
      assertEquals(
          List.of("a//50", "a/denied/50", "b//50", "c//0"),
          frame.request().getItemsList().stream()
              .map(
                  item ->
                      item.getStream()
                          + "/"
                          + item.getRawContext().toStringUtf8()
                          + "/"
                          + size(item))
              .toList());
      SignResult denied = error(ErrorCode.ERROR_CODE_PERMISSION_DENIED_VALUE).getResults(0);
      frame.answer(results(bundleOfHellos(50), denied, bundleOfHellos(49), SIGNED));
      List<CompletableFuture<byte[]>> all = await(submitted);
      for (int i = 0; i < 150; i += 3) {
        assertArrayEquals(SIGNATURE, await(all.get(i)));
        assertEquals(Reason.DENIED, unsigned(all.get(i + 1)));
        assertEquals(Reason.UNAVAILABLE, unsigned(all.get(i + 2)));
      }
      assertArrayEquals(SIGNATURE, await(all.get(150)));
    }
  }

  @Test
  void aReleasedServerMustBeUpgradedFirst() throws InterruptedException {
    try (Signer signer = client.signer()) {
      for (int i = 0; i < 4; i++) {
        CompletableFuture<byte[]> signed =
            i % 2 == 0 ? signer.sign(HELLO) : signer.signBundle(Fixtures.messages(3));
        var frame = server.next();
        assertTrue(frame.request().getItems(0).hasList());
        frame.answer(results(SignResult.newBuilder().setError(RELEASED_SERVERS_ERROR).build()));
        SignException failure = Fixtures.failure(SignException.class, signed);
        assertEquals(Reason.DENIED, failure.reason());
        assertTrue(failure.getMessage().contains("upgrade the servers first"));
      }
    }
  }
}
