package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.server.Peer.await;
import static org.splicesig.grpc.server.Peer.claim;
import static org.splicesig.grpc.server.Peer.codeOf;
import static org.splicesig.grpc.server.Peer.frame;
import static org.splicesig.grpc.server.Peer.item;
import static org.splicesig.grpc.server.Peer.items;

import io.grpc.CallOptions;
import io.grpc.Status;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.splicesig.ManualTime;
import org.splicesig.Message;
import org.splicesig.SignMode;
import org.splicesig.Signer;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.VerifyStreamRequest;

class AdmissionTest extends ServiceFixture {
  private static final double NO_RATE = Double.POSITIVE_INFINITY;

  @Test
  void overQuotaACallIsRefusedAndAStreamWaits() throws Exception {
    clients =
        List.of(
            client("a", new ServiceSettings.Quota(NO_RATE, 10)),
            client("b", ServiceSettings.Quota.DEFAULT));
    keys.put("quick", untuned(key));
    Gate gate = new Gate();
    start();
    gate.shut();
    Peer a = peer("a");
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> a.sign(items(11))));
    var stream = a.open(Methods.SIGN_STREAM);
    IntStream.range(0, 5).forEach(i -> stream.call.sendMessage(frame(10)));
    stream.call.halfClose();
    await(() -> signStats().depth() == 10);
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> a.sign(item("x").setKey("quick"))));
    assertTrue(peer("b").sign(item("x").setKey("quick")).hasSignature());
    assertEquals(10, signStats().depth());
    gate.open.complete(null);
    assertEquals(Status.Code.OK, stream.code());
    assertEquals(5, stream.responses.size());
  }

  @Test
  void aRefusalStandsBrieflyForRequestsThatAreNoShorter() throws Exception {
    ManualTime clock = new ManualTime(Instant.now());
    time = clock;
    clients = List.of(client("a", new ServiceSettings.Quota(NO_RATE, 10)));
    keys.put("quick", untuned(key));
    Gate gate = new Gate();
    start();
    gate.shut();
    clock.advance(Duration.ofSeconds(1)); // The probe has used the sealer's rate.
    Peer a = peer("a");
    var stream = a.open(Methods.SIGN_STREAM);
    stream.call.sendMessage(frame(1));
    await(() -> signStats().depth() == 1);
    var longer = item("x".repeat(200)).setKey("quick");
    Runnable refuse =
        () -> assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> a.sign(items(10))));

    refuse.run();
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> a.sign(longer)));
    assertTrue(a.sign(item("x").setKey("quick")).hasSignature());
    clock.advance(Duration.ofNanos(CallAdmission.REFUSAL_NANOS));
    assertTrue(a.sign(longer).hasSignature());

    refuse.run();
    gate.open.complete(null);
    stream.call.halfClose();
    assertEquals(Status.Code.OK, stream.code());
    await(() -> heldBytes() == 0);
    assertTrue(a.sign(longer).hasSignature());
  }

  @Test
  void theRateQuotaRefusesACallAndPacesAStream() throws Exception {
    ManualTime clock = new ManualTime(Instant.now());
    time = clock;
    clients = List.of(client("a", new ServiceSettings.Quota(100, 1000)));
    start();
    Peer a = peer("a");
    assertEquals(100, a.sign(items(100)).size());
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> a.sign(items(1))));
    var stream = a.open(Methods.SIGN_STREAM);
    stream.call.sendMessage(frame(2));
    await(() -> heldBytes() > CallAdmission.WINDOW_BYTES);
    assertEquals(100, signStats().signed());
    clock.advance(Duration.ofMillis(20));
    assertEquals(2, stream.responses.take().getResultsCount());
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> a.sign(items(1))));
  }

  @Test
  void theJavaClientOutlastsItsTimeoutWhileItsQuotaPacesIt() throws Exception {
    clients = List.of(client("a", new ServiceSettings.Quota(1000, 1000)));
    start();
    SplicesigClient client =
        SplicesigClient.at("127.0.0.1:" + service.addresses().service().getPort());
    try (Signer signer = client.token("a").timeout(Duration.ofSeconds(4)).signer()) {
      var signatures =
          IntStream.range(0, 7000).mapToObj(i -> signer.sign(Message.of("m" + i))).toList();
      signatures.forEach(CompletableFuture::join);
    }
    assertEquals(7000, signStats().signed());
  }

  @Test
  void aClientThatDefersPastItsQuotaIsForcedAndLosesNothing() throws Exception {
    clients = List.of(client("a", new ServiceSettings.Quota(NO_RATE, 10)));
    keys.put(
        "default",
        new ServiceSettings.Key(
            key, new ServiceSettings.Tuning(SignMode.SIMPLE, null, null, null, null, null, null)));
    start();
    Peer a = peer("a");
    var streams = List.of(a.open(Methods.VERIFY_STREAM), a.open(Methods.VERIFY_STREAM));
    List<SignResult> signed =
        IntStream.range(0, 11).mapToObj(i -> peer("a").sign(item("x"))).toList();
    for (int i = 0; i < 11; i++) {
      streams
          .get(i / 10)
          .call
          .sendMessage(
              VerifyStreamRequest.newBuilder()
                  .addItems(claim("x", signed.get(i)).setId("" + i))
                  .build());
      long submitted = i + 1L;
      await(() -> service.verifyStats().depth() + service.verifyStats().valid() >= submitted);
    }
    for (int results = 0; results < 10; ) {
      results += streams.get(0).responses.take().getResultsCount();
    }
    assertEquals(10, service.verifyStats().valid());
  }

  @Test
  void aClientThatStopsReadingIsStoppedAndResumesWithNothingLost() throws Exception {
    limits = new ServiceSettings.Limits(1 << 20, 10_000, 4 << 20, 16 << 20);
    var stalled = start().open(Methods.SIGN_STREAM, CallOptions.DEFAULT);
    IntStream.range(0, 100).forEach(i -> stalled.call.sendMessage(frame(1000)));
    stalled.call.halfClose();
    await(
        () ->
            metric("splicesig_memory_requests_bytes") > CallAdmission.WINDOW_BYTES
                && signStats().depth() == 0);
    assertTrue(peer(null).sign(items(1000)).stream().allMatch(SignResult::hasSignature));
    assertTrue(signStats().signed() < 50_000, "signed " + signStats().signed());
    assertEquals(Status.Code.OK, stalled.read().code());
    assertEquals(100, stalled.responses.size());
  }

  @Test
  void howeverManyHoldTheirShareThereIsRoomForAModestClient() {
    MemoryBudget budget = new MemoryBudget(64L << 20, time, Runnable::run);
    for (int hog = 0; hog < 8; hog++) {
      MemoryBudget.Account account = new MemoryBudget.Account();
      while (budget.admit(
              account, ServiceSettings.Quota.DEFAULT, new MemoryBudget.Cost(1, 1000), false, null)
          == 0) {}
      while (budget.receive(account, 1000)) {}
    }
    MemoryBudget.Account modest = new MemoryBudget.Account();
    assertEquals(
        0,
        budget.admit(
            modest,
            ServiceSettings.Quota.DEFAULT,
            new MemoryBudget.Cost(100, 100_000),
            false,
            null));
    assertTrue(budget.receive(modest, 100_000));
    assertTrue(budget.itemBytes() <= 64L << 20 && budget.requestBytes() <= 64L << 20);
  }
}
