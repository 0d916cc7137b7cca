package org.splicesig.grpc.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.splicesig.grpc.client.Fixtures.alone;
import static org.splicesig.grpc.client.Fixtures.await;
import static org.splicesig.grpc.client.Fixtures.messages;
import static org.splicesig.grpc.client.Fixtures.unsigned;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.splicesig.Bundle;
import org.splicesig.ManualTime;
import org.splicesig.MessageList;
import org.splicesig.MessageRange;
import org.splicesig.SignException;
import org.splicesig.SignQueue;
import org.splicesig.Signer;
import org.splicesig.grpc.client.ScriptedServer.Frame;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.SignStreamResponse;

/** The signer's long lists, against a server that fails between their pieces. */
class ScriptedPiecesTest {
  private static final int PIECE = 8192;

  private final ScriptedServer<SignStreamRequest, SignStreamResponse> server;
  private final ManualTime time = new ManualTime(Instant.EPOCH);
  private final SignQueue queue = SignQueue.create(Fixtures.KEY);
  private final Signer signer;

  ScriptedPiecesTest() throws IOException {
    server = new ScriptedServer<>(Methods.SIGN_STREAM);
    ClientSettings options = new ClientSettings(server.address());
    options.runner.time = time;
    signer = new RemoteSigner(options, null);
  }

  @AfterEach
  void stop() {
    server.close();
    time.advance(Duration.ofHours(1)); // So that closing does not wait after a failure.
    signer.close();
    queue.close();
  }

  private static MessageList listIn(Frame<SignStreamRequest, SignStreamResponse> frame) {
    SignItem item = frame.request().getItems(0);
    return MessageList.ofDigests(item.getList().getDigests().toByteArray())
        .withContext(item.getRawContext().toByteArray());
  }

  private void sign(Frame<SignStreamRequest, SignStreamResponse> frame) {
    byte[] bundle = await(queue.signBundle(listIn(frame)));
    answer(frame, SignResult.newBuilder().setBundle(ByteString.copyFrom(bundle)));
  }

  private static void refuse(Frame<SignStreamRequest, SignStreamResponse> frame, ErrorCode code) {
    answer(frame, SignResult.newBuilder().setError(ItemError.newBuilder().setCode(code)));
  }

  private static void answer(
      Frame<SignStreamRequest, SignStreamResponse> frame, SignResult.Builder result) {
    frame.answer(SignStreamResponse.newBuilder().addResults(result).build());
  }

  private static void assertSigned(MessageList messages, CompletableFuture<byte[]> signed)
      throws Exception {
    assertEquals(messages.size(), alone().verifyBundle("default", messages, await(signed)).size());
  }

  @Test
  void onlyThePiecesThatAreNotSignedAreSentAgain() throws Exception {
    MessageList messages = messages(3 * PIECE + 5);
    CompletableFuture<byte[]> signed = signer.signBundle(messages);
    refuse(server.next(), ErrorCode.ERROR_CODE_SEAL_FAILED);
    sign(server.next());
    refuse(server.next(), ErrorCode.ERROR_CODE_OVERLOADED);
    sign(server.next());

    var frame = server.nextRetry(time);
    assertEquals(messages.subList(0, PIECE), listIn(frame));
    sign(frame);
    frame = server.next();
    assertEquals(messages.subList(2 * PIECE, 3 * PIECE), listIn(frame));
    frame.end(Status.UNAVAILABLE);

    frame = server.next();
    assertEquals(messages.subList(2 * PIECE, 3 * PIECE), listIn(frame));
    sign(frame);
    assertSigned(messages, signed);
  }

  @Test
  void aListThatOnceFailedDoesNotTimeOutWhileItsPiecesAreSigned() throws Exception {
    MessageList messages = messages(4 * 256);
    CompletableFuture<byte[]> signed = signer.signBundle(messages);
    refuse(server.next(), ErrorCode.ERROR_CODE_SEAL_FAILED);
    server.nextRetry(time).end(Status.INVALID_ARGUMENT);
    var frame = server.nextRetry(time);
    for (int piece = 0; piece < 3; piece++) {
      time.advance(Duration.ofSeconds(14));
      assertEquals(messages.subList(256 * piece, 256 * piece + 256), listIn(frame));
      sign(frame);
      for (int later = piece + 1; later < 4; later++) {
        server.next();
      }
      frame.end(Status.UNAVAILABLE); // Its retry shows that the client has read the answer.
      frame = server.next();
    }
    sign(frame);
    assertSigned(messages, signed);
  }

  @Test
  void aLongListThatGetsNoAnswerGoesAgainInShortPiecesBeforeItTimesOut() throws Exception {
    time.advance(Duration.ofHours(1));
    MessageList messages = messages(300);
    CompletableFuture<byte[]> signed = signer.signBundle(messages);
    assertEquals(300, listIn(server.next()).size());
    time.advance(Duration.ofSeconds(16));
    var frame = server.nextRetry(time);
    assertEquals(256, listIn(frame).size());
    sign(frame);
    sign(server.next());
    assertSigned(messages, signed);
  }

  @Test
  void aPieceThatIsDeniedOrWrongFailsItsListAtOnceAndNoOther() throws Exception {
    CompletableFuture<byte[]> denied = signer.signBundle(messages(PIECE + 1));
    refuse(server.next(), ErrorCode.ERROR_CODE_PERMISSION_DENIED);
    assertEquals(SignException.Reason.DENIED, unsigned(denied));
    sign(server.next());

    CompletableFuture<byte[]> wrong = signer.signBundle(messages(2 * PIECE));
    server.next();
    var second = server.next();
    sign(second); // This answers the first piece, with the bundle of the second.
    assertEquals(SignException.Reason.UNAVAILABLE, unsigned(wrong));
    sign(second);

    CompletableFuture<byte[]> signed = signer.signBundle(messages(300));
    sign(server.next());
    assertSigned(messages(300), signed);
  }

  @Test
  void aCancelledListIsNotSentAgain() throws Exception {
    CompletableFuture<byte[]> cancelled = signer.signBundle(messages(PIECE + 1));
    sign(server.next());
    cancelled.cancel(false);
    CompletableFuture<byte[]> signed = signer.signBundle(messages(300));
    server.next();
    server.next().end(Status.UNAVAILABLE);
    var frame = server.next();
    assertEquals(300, listIn(frame).size());
    sign(frame);
    assertSigned(messages(300), signed);
  }

  @Test
  void aListFailsAsSoonAsItsPiecesAreTooLargeToJoin() {
    PendingSign.OfList list = new PendingSign.OfList(messages(9), "", 0);
    byte[] large = new byte[Bundle.MAX_BYTES / 8 + 1];
    for (int i = 0; i < 8; i++) {
      assertNull(list.outcome());
      list.addSigned(new MessageRange(i, i + 1), large);
    }
    assertInstanceOf(IllegalArgumentException.class, list.outcome().failure());
  }
}
