package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.server.Peer.await;
import static org.splicesig.grpc.server.Peer.claim;
import static org.splicesig.grpc.server.Peer.codeOf;
import static org.splicesig.grpc.server.Peer.frame;
import static org.splicesig.grpc.server.Peer.item;
import static org.splicesig.grpc.server.Peer.items;

import io.grpc.CallOptions;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckResponse.ServingStatus;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustedKey;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.proto.v1.VerifyRequest;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.proto.v1.VerifyStreamRequest;

class LifecycleTest extends ServiceFixture {
  @Test
  void aDeadlineThatExpiresMidBatchReleasesItsWorkAndHarmsNoOther() throws Exception {
    Gate gate = new Gate();
    keys.put(
        "default",
        new ServiceSettings.Key(
            gate,
            new ServiceSettings.Tuning(null, 4, Duration.ofMillis(200), null, 1, null, null)));
    Peer peer = start();
    gate.shut();
    var patient = peer.open(Methods.SIGN_STREAM);
    assertEquals(0, patient.ask(frame(0)).getResultsCount());
    // Some of the hasty items share the batch in flight with the patient ones, and the rest queue.
    patient.call.sendMessage(frame(2));
    var hasty =
        peer.open(Methods.SIGN, CallOptions.DEFAULT.withDeadlineAfter(1500, TimeUnit.MILLISECONDS))
            .read();
    hasty.call.sendMessage(SignRequest.newBuilder().addAllItems(items(100)).build());
    hasty.call.halfClose();
    await(() -> signStats().depth() == 102);
    assertEquals(Status.Code.DEADLINE_EXCEEDED, hasty.code());
    await(() -> metric("splicesig_calls_open") == 1);
    gate.open.complete(null);
    assertEquals(
        Verdict.VERDICT_VALID,
        peer.verify(claim("m1", patient.responses.take().getResults(1))).getVerdict());
    await(() -> signStats().depth() == 0);
    assertTrue(signStats().cancelled() >= 98);
  }

  @Test
  void cancellingAStreamReleasesItsDeferredItemsUnchecked() throws Exception {
    Peer peer = start();
    var stream = peer.open(Methods.VERIFY_STREAM);
    stream.call.sendMessage(
        VerifyStreamRequest.newBuilder()
            .addItems(claim("x", peer.sign(item("x"))).setId("1"))
            .build());
    await(() -> service.verifyStats().depth() == 1);
    stream.call.cancel("no longer wanted", null);
    await(() -> service.verifyStats().cancelled() == 1);
    assertEquals(0, service.verifyStats().publicKeyChecks());
  }

  @Test
  void signingIsNotServingWhileTheSealerFailsAndRecoversWithNoTraffic() throws Exception {
    Gate gate = new Gate();
    Peer peer = start();
    Peer admin = keep(new Peer(service.addresses().adminGrpc(), null));
    gate.shut();
    assertEquals(ServingStatus.SERVING, admin.health(Methods.SIGNING));
    gate.open.completeExceptionally(new IOException("kms.internal is down"));
    ItemError error = peer.sign(item("x")).getError();
    assertEquals(ErrorCode.ERROR_CODE_SEAL_FAILED, error.getCode());
    assertFalse(error.getMessage().contains("kms.internal"));
    await(() -> admin.health(Methods.SIGNING) == ServingStatus.NOT_SERVING);
    assertEquals(503, get("/health/" + Methods.SIGNING + "/default").statusCode());
    assertEquals(ServingStatus.SERVING, peer.health(Methods.VERIFICATION));
    assertEquals(200, get("/health").statusCode());
    assertEquals(Status.Code.UNIMPLEMENTED, codeOf(() -> admin.sign(items(1))));
    gate.open = CompletableFuture.completedFuture(null);
    await(() -> peer.health(Methods.SIGNING) == ServingStatus.SERVING);
  }

  @Test
  void revokingTheActiveKeyStopsItsSigningAndItsVerdicts() throws Exception {
    Peer peer = start();
    SignResult signed = peer.sign(item("x"));
    trusted.put("default", List.of(TrustedKey.of(key.publicKey()).asRevoked()));
    service.reload(settings());
    assertEquals(
        RejectionReason.REJECTION_REASON_KEY_REVOKED, peer.verify(claim("x", signed)).getReason());
    assertEquals(ErrorCode.ERROR_CODE_SEAL_FAILED, peer.sign(item("x")).getError().getCode());
    assertEquals(ServingStatus.NOT_SERVING, peer.health(Methods.SIGNING));
  }

  @Test
  void rotatingAndRetuningUnderLoadLosesNothing() throws Exception {
    Peer peer = start();
    AtomicBoolean stop = new AtomicBoolean();
    Queue<List<SignResult>> answers = new ConcurrentLinkedQueue<>();
    CompletableFuture<Void> load =
        CompletableFuture.runAsync(
            () -> {
              while (!stop.get()) {
                answers.add(peer.sign(items(200)));
              }
            });
    for (int i = 0; i < 20; i++) {
      int before = answers.size();
      await(() -> answers.size() > before + 1 || load.isDone());
      trusted
          .computeIfAbsent("default", name -> new ArrayList<>())
          .add(TrustedKey.of(keys.get("default").sealer().publicKey()));
      keys.put(
          "default",
          new ServiceSettings.Key(
              SigningKey.generate(),
              new ServiceSettings.Tuning(null, 10 + i / 2, null, null, null, null, null)));
      service.reload(settings());
    }
    stop.set(true);
    load.join();
    Set<String> keyIds = new HashSet<>();
    for (List<SignResult> answer : answers) {
      VerifyRequest.Builder request = VerifyRequest.newBuilder().setDetails(true);
      IntStream.range(0, 200).forEach(i -> request.addItems(claim("m" + i, answer.get(i))));
      for (VerifyResult result : peer.call(Methods.VERIFY, request.build()).getResultsList()) {
        assertEquals(Verdict.VERDICT_VALID, result.getVerdict());
        keyIds.add(result.getKeyId());
      }
    }
    assertTrue(keyIds.size() >= 20);
  }

  @Test
  void stoppingAnswersAllThatWasAcceptedAndClosesOpenStreams() throws Exception {
    Gate gate = new Gate();
    Peer peer = start();
    Peer admin = keep(new Peer(service.addresses().adminGrpc(), null));
    var verifying = peer.open(Methods.VERIFY_STREAM);
    verifying.call.sendMessage(
        VerifyStreamRequest.newBuilder()
            .addItems(claim("x", peer.sign(item("x"))).setId("1"))
            .build());
    gate.shut();
    var signing = peer.open(Methods.SIGN_STREAM);
    signing.call.sendMessage(frame(5));
    CompletableFuture<SignResult> unary = CompletableFuture.supplyAsync(() -> peer.sign(item("y")));
    await(() -> signStats().depth() == 6 && service.verifyStats().depth() == 1);

    Thread stopping = new Thread(service::close);
    stopping.start();
    assertEquals(Status.Code.UNAVAILABLE, verifying.code());
    assertEquals(Verdict.VERDICT_VALID, verifying.responses.remove().getResults(0).getVerdict());
    for (String name : List.of("", Methods.SIGNING, Methods.VERIFICATION)) {
      assertEquals(ServingStatus.NOT_SERVING, admin.health(name));
    }
    assertEquals(Status.Code.UNAVAILABLE, codeOf(() -> peer.sign(items(1))));
    gate.open.complete(null);
    assertEquals(Status.Code.UNAVAILABLE, signing.code());
    assertTrue(signing.responses.remove().getResults(4).hasSignature());
    assertTrue(unary.join().hasSignature());
    stopping.join();
  }

  @Test
  void stoppingDoesNotWaitOutALinger() throws Exception {
    lifecycle = new ServiceSettings.Lifecycle(Duration.ZERO, Duration.ofSeconds(5), null);
    keys.put(
        "default",
        new ServiceSettings.Key(
            key,
            new ServiceSettings.Tuning(null, null, Duration.ofHours(1), null, null, null, null)));
    var stream = start().open(Methods.SIGN_STREAM);
    stream.call.sendMessage(frame(1));
    await(() -> signStats().depth() == 1);
    service.close();
    assertEquals(Status.Code.UNAVAILABLE, stream.code());
    assertTrue(stream.responses.remove().getResults(0).hasSignature());
  }

  @Test
  void unlistingARetiredKeyDoesNotLiftItsPeriod() throws Exception {
    Peer peer = start();
    SignResult late = peer.sign(item("x"));
    keys.put("default", untuned(SigningKey.generate()));
    TrustedKey always = TrustedKey.of(key.publicKey());
    trusted.put(
        "default",
        List.of(new TrustedKey(always.key(), always.notBefore(), Instant.ofEpochSecond(1), false)));
    service.reload(settings());
    assertEquals(
        RejectionReason.REJECTION_REASON_KEY_NOT_VALID_THEN,
        peer.verify(claim("x", late)).getReason());
    trusted.clear();
    service.reload(settings());
    assertEquals(
        RejectionReason.REJECTION_REASON_UNKNOWN_KEY, peer.verify(claim("x", late)).getReason());
  }

  @Test
  void itServesThroughTheDrainDelayAndCutsOffWhatOutlastsTheGrace() throws Exception {
    lifecycle = new ServiceSettings.Lifecycle(Duration.ofHours(1), Duration.ZERO, null);
    Gate gate = new Gate();
    Peer peer = start();
    Thread stopping = new Thread(service::close);
    stopping.start();
    await(() -> peer.health("") == ServingStatus.NOT_SERVING);
    assertTrue(peer.sign(item("x")).hasSignature());
    gate.shut();
    var stuck = peer.open(Methods.SIGN_STREAM);
    stuck.call.sendMessage(frame(1));
    await(() -> signStats().depth() == 1);
    stopping.interrupt();
    stopping.join();
    assertNotEquals(Status.Code.OK, stuck.code());
  }

  @Test
  void anOldConnectionsStreamsAreAnsweredAndEnded() throws Exception {
    Peer first = start();
    SignResult signed = first.sign(item("x"));
    stop();
    lifecycle =
        new ServiceSettings.Lifecycle(Duration.ZERO, Duration.ofSeconds(20), Duration.ofSeconds(1));
    Peer peer = start();
    var stream = peer.open(Methods.VERIFY_STREAM);
    stream.call.sendMessage(
        VerifyStreamRequest.newBuilder().addItems(claim("x", signed).setId("1")).build());
    assertEquals(OpenCalls.TOO_OLD.getDescription(), stream.status.join().getDescription());
    assertEquals(Verdict.VERDICT_VALID, stream.responses.remove().getResults(0).getVerdict());
    assertTrue(peer.sign(item("x")).hasSignature());
  }
}
