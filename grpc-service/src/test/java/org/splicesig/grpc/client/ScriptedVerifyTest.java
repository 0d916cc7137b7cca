package org.splicesig.grpc.client;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.client.Fixtures.HELLO;
import static org.splicesig.grpc.client.Fixtures.SIGNATURE;
import static org.splicesig.grpc.client.Fixtures.undecided;

import io.grpc.Status;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.splicesig.ManualTime;
import org.splicesig.RejectedException;
import org.splicesig.SignatureInfo;
import org.splicesig.UndecidedException.Reason;
import org.splicesig.Verified;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.Verdict;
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
          verifier.verifyAll(Collections.nCopies(1000, SignedMessage.of("s", HELLO, SIGNATURE)));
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
}
