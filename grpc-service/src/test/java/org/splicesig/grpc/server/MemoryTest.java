package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.server.Peer.await;
import static org.splicesig.grpc.server.Peer.claim;
import static org.splicesig.grpc.server.Peer.frame;
import static org.splicesig.grpc.server.Peer.item;
import static org.splicesig.grpc.server.Peer.items;

import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.ManualTime;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyStreamRequest;

/** What a client can make the server hold. */
class MemoryTest extends ServiceFixture {
  @Test
  void oneFrameCannotTakeAllTheRoom() throws Exception {
    limits = new ServiceSettings.Limits(1 << 20, 10_000, 4 << 20, 8 << 20);
    Peer hog = start();
    SignResult signed = hog.sign(item("x"));
    VerifyStreamRequest.Builder frame = VerifyStreamRequest.newBuilder();
    for (long left = limits.memoryBytes(); left > 4000; ) {
      VerifyItem item = claim("x", signed).setId("" + left).build();
      frame.addItems(item);
      left -= ItemVerdict.cost(item).bytes();
    }
    await(() -> heldBytes() == 0);
    var stream = hog.open(Methods.VERIFY_STREAM);
    stream.call.sendMessage(frame.build());
    await(() -> stream.status.isDone() || service.verifyStats().depth() > 0);
    assertEquals(10, peer(null).sign(items(10)).size());
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, stream.code());
  }

  @Test
  void aCompressedHealthRequestCountsAtItsFullSize() throws Exception {
    var watch =
        start()
            .open(HealthGrpc.getWatchMethod(), CallOptions.DEFAULT.withCompression("gzip"))
            .read();
    watch.call.sendMessage(
        HealthCheckRequest.newBuilder().setService("x".repeat(4_000_000)).build());
    watch.call.halfClose();
    await(() -> watch.status.isDone() || !watch.responses.isEmpty());
    assertEquals(0, watch.responses.size());
  }

  @Test
  void callsWhoseResultsStayUnreadAreResetAndAnIdleOneIsNot() throws Exception {
    ManualTime clock = new ManualTime(Instant.now());
    time = clock;
    var idle = start().open(Methods.SIGN_STREAM);
    idle.ask(frame(1));
    ManagedChannel narrow = narrow();
    try {
      var stream = narrow.newCall(Methods.SIGN_STREAM, CallOptions.DEFAULT);
      stream.start(new Peer.Open<>(stream), new Metadata());
      stream.sendMessage(frame(300));
      var unary = narrow.newCall(Methods.SIGN, CallOptions.DEFAULT);
      unary.start(new Peer.Open<>(unary), new Metadata());
      unary.sendMessage(SignRequest.newBuilder().addAllItems(items(300)).build());
      unary.halfClose();
      await(() -> signStats().signed() == 601);
      assertTrue(heldBytes() > 600_000);
      await(
          () -> {
            clock.advance(Duration.ofSeconds(1));
            return heldBytes() < 10_000;
          });
      assertTrue(idle.ask(frame(1)).getResults(0).hasSignature());
    } finally {
      narrow.shutdownNow();
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aRequestThatDoesNotArriveIsReset(boolean begun) throws Exception {
    ManualTime clock = new ManualTime(Instant.now());
    time = clock;
    start();
    try (RawConnection raw = new RawConnection(service.addresses().service())) {
      raw.open(Methods.SIGN);
      if (begun) {
        raw.send(ByteBuffer.allocate(10_000).put((byte) 0).putInt(20_000).array());
      }
      await(() -> heldBytes() > (begun ? 10_000 : 0));
      await(
          () -> {
            clock.advance(Duration.ofSeconds(1));
            return heldBytes() == 0;
          });
    }
  }

  @Test
  void reflectionPaysForItsWindow() throws Exception {
    limits = new ServiceSettings.Limits(1 << 20, 10_000, 1 << 20, 2 << 20);
    Peer peer = start();
    var method = ServerReflectionGrpc.getServerReflectionInfoMethod();
    var list = ServerReflectionRequest.newBuilder().setListServices("").build();
    for (int i = 0; i < 2; i++) {
      assertTrue(peer.open(method).ask(list).hasListServicesResponse());
    }
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, peer.open(method).code());
  }

  private ManagedChannel narrow() {
    return NettyChannelBuilder.forAddress(service.addresses().service())
        .usePlaintext()
        .flowControlWindow(1024)
        .build();
  }

  @Test
  void aCompressedRequestIsServed() throws Exception {
    var stream =
        start().open(Methods.SIGN_STREAM, CallOptions.DEFAULT.withCompression("gzip")).read();
    for (int i = 0; i < 3; i++) {
      assertTrue(stream.ask(frame(1000)).getResults(999).hasSignature());
    }
  }

  @Test
  void aCancelledStreamLeavesNoTimerForItsRateQuota() throws Exception {
    clients = List.of(client("a", new ServiceSettings.Quota(0.001, 1000)));
    start();
    Peer a = peer("a");
    a.sign(items(10));
    for (int i = 0; i < 5; i++) {
      var stream = a.open(Methods.SIGN_STREAM);
      stream.call.sendMessage(frame(1));
      await(() -> heldBytes() > CallAdmission.WINDOW_BYTES);
      stream.call.cancel("no longer wanted", null);
      await(() -> heldBytes() == 0);
    }
    assertTrue(
        service.shared.executor.getQueue().size() <= 2,
        service.shared.executor.getQueue().size() + " timers");
  }

  @Test
  void aCallWhoseStatusIsStuckBehindUnreadResultsIsResetIfItSendsTooMuch() throws Exception {
    limits = new ServiceSettings.Limits(1 << 20, 10_000, 16 << 20, 8 << 20);
    start();
    ManagedChannel narrow = narrow();
    try {
      var call = narrow.newCall(Methods.SIGN_STREAM, CallOptions.DEFAULT);
      CompletableFuture<Metadata> answering = new CompletableFuture<>();
      call.start(
          new ClientCall.Listener<>() {
            @Override
            public void onHeaders(Metadata headers) {
              answering.complete(headers);
            }
          },
          new Metadata());
      call.sendMessage(frame(1000));
      answering.join();
      call.sendMessage(SignStreamRequest.newBuilder().addItems(item("x".repeat(8 << 20))).build());
      await(() -> heldBytes() == 0);
      assertEquals(0, metric("splicesig_calls_open"));
    } finally {
      narrow.shutdownNow();
    }
  }
}
