package org.splicesig.grpc.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.client.Fixtures.HELLO;
import static org.splicesig.grpc.client.Fixtures.RELEASED_SERVERS_ERROR;
import static org.splicesig.grpc.client.Fixtures.SIGNATURE;
import static org.splicesig.grpc.client.Fixtures.await;
import static org.splicesig.grpc.client.Fixtures.messages;
import static org.splicesig.grpc.client.Fixtures.rejection;
import static org.splicesig.grpc.client.Fixtures.signedHere;
import static org.splicesig.grpc.client.Fixtures.undecided;

import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.splicesig.Bundle;
import org.splicesig.ManualTime;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.SignMode;
import org.splicesig.SignQueue;
import org.splicesig.SignatureInfo;
import org.splicesig.UndecidedException;
import org.splicesig.UndecidedException.Reason;
import org.splicesig.Verified;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.ListRange;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.proto.v1.VerifyStreamRequest;
import org.splicesig.proto.v1.VerifyStreamResponse;
import org.splicesig.verify.SignedMessage;
import org.splicesig.verify.Verifier;

/** The verifier against a server that fails in chosen ways. */
class ScriptedVerifyTest {
  private final ScriptedServer<VerifyStreamRequest, VerifyStreamResponse> server;
  private final ClientSettings options;

  ScriptedVerifyTest() throws IOException {
    server = new ScriptedServer<>(Methods.VERIFY_STREAM);
    options = new ClientSettings(server.address());
  }

  @AfterEach
  void stop() {
    server.close();
  }

  private static VerifyResult.Builder valid(String id) {
    return VerifyResult.newBuilder().setId(id).setVerdict(Verdict.VERDICT_VALID);
  }

  private static VerifyStreamResponse results(VerifyResult.Builder... results) {
    VerifyStreamResponse.Builder response = VerifyStreamResponse.newBuilder();
    List.of(results).forEach(response::addResults);
    return response.build();
  }

  @Test
  void onlyAPlainValidVerdictSucceeds() throws InterruptedException {
    try (Verifier verifier = new RemoteVerifier(options, false)) {
      for (VerifyResult.Builder odd :
          List.of(
              valid("").clearVerdict(),
              valid("").setVerdictValue(99),
              valid("").setReasonValue(7),
              valid("").setError(ItemError.getDefaultInstance()),
              valid("").setVerdict(Verdict.VERDICT_REJECTED).setReasonValue(99))) {
        CompletableFuture<Verified> verdict = verifier.verify("s", HELLO, SIGNATURE);
        var frame = server.next();
        frame.answer(results(odd.setId(frame.request().getItems(0).getId())));
        assertEquals(Reason.UNAVAILABLE, undecided(verdict));
      }
    }
  }

  @Test
  void aFrameWithAnExtraResultIsDiscardedAndTheForceIsSentAgain()
      throws InterruptedException, RejectedException {
    try (Verifier verifier = new RemoteVerifier(options, false)) {
      CompletableFuture<Verified> verdict = verifier.verify("s", HELLO, SIGNATURE);
      server.next().answer(results(valid("0"), valid("1")));
      server.next().answer(results(valid("0"), valid("0")));
      var frame = server.next();
      assertFalse(verdict.isDone());
      assertEquals(List.of("0"), frame.request().getForceIdsList());
      byte tree = SignatureInfo.parse(SIGNATURE).head().history().orElseThrow().treeId()[0];
      assertEquals(Integer.toString(tree & 15), frame.headers().get(Wire.ROUTE));
      frame.answer(results(valid("0").setKeyId("not believed")));
      assertEquals(Fixtures.KEY.publicKey().id(), verdict.join().keyId());
    }
  }

  @Test
  void aBacklogGoesInSafeFramesBeforeItsForces() throws InterruptedException {
    try (Verifier verifier = new RemoteVerifier(options, false)) {
      var verdicts =
          verifier.verifyAll(
              IntStream.range(0, 1000)
                  .mapToObj(i -> SignedMessage.of("signer " + i, HELLO, SIGNATURE))
                  .toList());
      int items = 0;
      int forces = 0;
      while (forces < 1000) {
        var frame = server.next();
        items += frame.request().getItemsCount();
        forces += frame.request().getForceIdsCount();
        assertTrue(forces == 0 || items == 1000);
        assertTrue(frame.request().getItemsCount() <= Wire.SAFE_FRAME_ITEMS);
        assertTrue(frame.request().getForceIdsCount() <= Wire.SAFE_FRAME_ITEMS);
        frame.request().getForceIdsList().forEach(id -> frame.answer(results(valid(id))));
      }
      verdicts.forEach(CompletableFuture::join);
    }
  }

  @Test
  void beingDeferredTakesNoneOfAnItemsTime() throws InterruptedException {
    ManualTime time = new ManualTime(Instant.EPOCH);
    options.runner.time = time;
    try (Verifier verifier = new RemoteVerifier(options, false)) {
      CompletableFuture<Verified> deferred = verifier.submit("s", HELLO, SIGNATURE);
      server.next();
      time.advance(Duration.ofHours(1));
      CompletableFuture<Verified> forced = verifier.verify("s", HELLO, SIGNATURE);
      var frame = server.next();
      frame.answer(results(valid("1")));
      forced.join();
      frame.end(Status.UNAVAILABLE); // After progress, so it needs no time to pass.
      assertEquals(List.of(), server.next().request().getForceIdsList());
      time.advance(Duration.ofHours(1));
      CompletableFuture<Void> fence = verifier.forceAll();
      assertEquals(List.of("0"), server.next().request().getForceIdsList());
      assertFalse(deferred.isDone() || fence.isDone());
      time.advance(Duration.ofHours(1));
      fence.join();
      assertEquals(Reason.UNAVAILABLE, undecided(deferred));
    }
  }

  @Test
  void aStrictVerifierNeedsTheServersWordThatTheSealWasChecked() throws InterruptedException {
    try (Verifier verifier = new RemoteVerifier(options, true)) {
      CompletableFuture<Verified> ignored = verifier.verify("s", HELLO, SIGNATURE);
      var frame = server.next();
      assertTrue(frame.request().getItems(0).getStrict());
      frame.answer(results(valid("0")));
      assertEquals(Reason.DENIED, undecided(ignored));

      CompletableFuture<Verified> checked = verifier.verify("s", HELLO, SIGNATURE);
      server.next().answer(results(valid("1").setSealChecked(true)));
      assertTrue(checked.join().sealChecked());
    }
  }

  @Test
  void eachHeadGoesOnceAFrameAndOnlyEqualClaimsShareAVerdict() throws Exception {
    MessageList messages = messages(60);
    List<byte[]> signatures;
    try (SignQueue queue = SignQueue.create(Fixtures.KEY)) {
      await(queue.sign(HELLO, "stream"));
      await(queue.sign(HELLO)); // The batch just before would need no splice.
      signatures = Bundle.parse(await(queue.signBundle(messages, "stream"))).signatures(messages);
    }
    List<SignedMessage> backlog = new ArrayList<>();
    for (int i = 0; i < messages.size(); i++) {
      SignatureInfo parsed = SignatureInfo.parse(signatures.get(i));
      byte[] otherSeal = signatures.get(i).clone();
      otherSeal[parsed.head().bytes().length + 10] ^= 1;
      backlog.add(SignedMessage.of("s", messages.get(i), signatures.get(i)));
      backlog.add(SignedMessage.of("other", messages.get(i), signatures.get(i)));
      backlog.add(SignedMessage.of("s", messages.get(i), otherSeal));
      backlog.add(SignedMessage.of("s", messages.get(i), parsed.withoutSplices()));
      backlog.add(SignedMessage.of("s", HELLO, signatures.get(i)));
    }
    try (Verifier verifier = new RemoteVerifier(options, false)) {
      List<CompletableFuture<Verified>> verdicts = verifier.verifyAll(backlog);
      var frame = server.next();
      assertEquals(4, frame.request().getItemsCount());
      assertEquals(List.of("0", "1", "2", "3"), frame.request().getForceIdsList());
      verdicts.get(0).cancel(false); // The one that was sent for the others.
      frame.answer(
          results(
              valid("0").setSealChecked(true),
              rejected("1", RejectionReason.REJECTION_REASON_UNKNOWN_KEY),
              rejected("2", RejectionReason.REJECTION_REASON_BAD_SEAL),
              valid("3")));
      for (int i = 0; i < backlog.size(); i += 5) {
        assertTrue(i == 0 || await(verdicts.get(i)).sealChecked());
        assertEquals("unknown-key", Fixtures.rejected(verdicts.get(i + 1)).toString());
        assertEquals("bad-seal", Fixtures.rejected(verdicts.get(i + 2)).toString());
        assertFalse(await(verdicts.get(i + 3)).sealChecked());
        assertEquals("mismatch", Fixtures.rejected(verdicts.get(i + 4)).toString());
      }
    }
  }

  private static VerifyResult.Builder rejected(String id, RejectionReason reason) {
    return valid(id).setVerdict(Verdict.VERDICT_REJECTED).setReason(reason);
  }

  @Test
  void aRangeThatTheServerMakesUpStillRejectsTheBundle() throws InterruptedException {
    byte[] bundle = signedHere(SignQueue.builder(Fixtures.KEY).maxBatch(10), messages(30));
    try (Verifier verifier = new RemoteVerifier(options, false)) {
      List<String> rejections = new ArrayList<>();
      for (int first : new int[] {2, 3, -1}) {
        var verdict = verifier.verifyBundle("s", messages(30), bundle);
        var frame = server.next();
        VerifyItem item = frame.request().getItems(0);
        assertEquals(3 * Wire.DIGEST_BYTES, item.getList().getDigests().size());
        frame.answer(
            results(
                rejected(item.getId(), RejectionReason.REJECTION_REASON_BAD_SEAL)
                    .setRejectedRange(ListRange.newBuilder().setFirst(first))));
        rejections.add(rejection(verdict));
      }
      assertEquals(
          List.of("bad-seal at 20-30", "bad-seal at 0-10", "bad-seal at 0-10"), rejections);
    }
  }

  /** Returns a bundle that goes in pieces of 256, 256 and 8 parts. */
  private static byte[] threePieces() {
    return signedHere(SignQueue.builder(Fixtures.KEY).mode(SignMode.SIMPLE), messages(520));
  }

  @Test
  void aBundleInPiecesNeedsEveryPiecesVerdictOnOneStream() throws InterruptedException {
    try (Verifier verifier = new RemoteVerifier(options, false)) {
      var verdict = verifier.submitBundle("s", messages(520), threePieces());
      var frame = server.next();
      server.next();
      server.next();
      frame.answer(results(valid("2"), valid("0")));
      frame.end(Status.UNAVAILABLE);
      for (int i = 0; i < 3; i++) {
        frame = server.next();
        assertTrue(frame.request().getItems(0).getForce());
      }
      assertFalse(verdict.isDone());
      frame.answer(results(rejected("2", RejectionReason.REJECTION_REASON_BAD_SEAL), valid("0")));
      frame.answer(results(rejected("1", RejectionReason.REJECTION_REASON_KEY_REVOKED)));
      assertEquals("key-revoked at 256-257", rejection(verdict));
    }
  }

  @Test
  void aBundleDoesNotTimeOutWhileItsPiecesAreAnswered() throws InterruptedException {
    ManualTime time = new ManualTime(Instant.EPOCH);
    options.runner.time = time;
    options.routes = 1;
    try (Verifier verifier = new RemoteVerifier(options, false)) {
      var verdict = verifier.verifyBundle("s", messages(520), threePieces());
      var frame = server.next();
      server.next();
      server.next();
      for (int piece = 0; piece < 3; piece++) {
        time.advance(Duration.ofSeconds(20));
        // This one's verdict shows that the client has read the piece's.
        CompletableFuture<Verified> marker = verifier.verify("s", HELLO, SIGNATURE);
        frame.answer(
            results(valid("" + piece), valid(server.next().request().getItems(0).getId())));
        await(marker);
      }
      assertEquals(520, await(verdict).size());
    }
  }

  @Test
  void aBundleThatNeverGetsPastItsFirstPieceTimesOut() throws InterruptedException {
    ManualTime time = new ManualTime(Instant.EPOCH);
    options.runner.time = time;
    try (Verifier verifier = new RemoteVerifier(options, false)) {
      var verdict = verifier.verifyBundle("s", messages(520), threePieces());
      for (int attempt = 0; attempt < 2; attempt++) {
        var frame = server.next();
        server.next();
        server.next();
        time.advance(Duration.ofSeconds(20));
        frame.answer(results(valid("0")));
        if (attempt == 0) {
          frame.end(Status.UNAVAILABLE);
        }
      }
      time.advance(Duration.ofSeconds(11));
      assertEquals(Reason.UNAVAILABLE, undecided(verdict));
    }
  }

  @Test
  void aDeferredBundleIsForcedOnTheStreamThatNowHasIt() throws InterruptedException {
    byte[] bundle = signedHere(SignQueue.builder(Fixtures.KEY), messages(5));
    options.routes = 1;
    try (Verifier verifier = new RemoteVerifier(options, false)) {
      CompletableFuture<Verified> earlier = verifier.verify("s", HELLO, SIGNATURE);
      server.next().answer(results(valid("0")));
      await(earlier);
      var verdict = verifier.submitBundle("s", messages(5), bundle, "tag");
      server.next().end(Status.UNAVAILABLE);
      var frame = server.next();
      assertFalse(frame.request().getItems(0).getForce());
      assertEquals(List.of(), frame.request().getForceIdsList());
      CompletableFuture<Void> fence = verifier.forceTag("tag");
      assertEquals(List.of("0"), server.next().request().getForceIdsList());
      frame.answer(results(valid("0")));
      await(fence);
      assertEquals(5, verdict.getNow(null).size());
    }
  }

  @Test
  void aReleasedServerMustBeUpgradedForBundles() throws InterruptedException {
    byte[] bundle = signedHere(SignQueue.builder(Fixtures.KEY), messages(5));
    try (Verifier verifier = new RemoteVerifier(options, false)) {
      var verdict = verifier.verifyBundle("s", messages(5), bundle);
      server.next().answer(results(valid("0").clearVerdict().setError(RELEASED_SERVERS_ERROR)));
      UndecidedException failure = Fixtures.failure(UndecidedException.class, verdict);
      assertEquals(Reason.DENIED, failure.reason());
      assertTrue(failure.getMessage().contains("upgrade the servers first"));
    }
  }
}
