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
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyStreamRequest;

/** What a client can make the server hold. */
class MemoryTest extends ServiceFixture {
  @Test
  void oneFrameCannotTakeAllTheRoom() throws Exception {
    limits = new Settings.Limits(1 << 20, 10_000, 4 << 20, 8 << 20);
    Peer hog = start();
    SignResult signed = hog.sign(item("x"));
    VerifyStreamRequest.Builder frame = VerifyStreamRequest.newBuilder();
    for (long left = limits.memoryBytes(); left > 4000; ) {
      VerifyItem item = claim("x", signed).setId("" + left).build();
      frame.addItems(item);
      left -= VerifyCall.bytes(item);
    }
    await(() -> service.heldBytes() == 0);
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
  void aCompressedRequestIsServed() throws Exception {
    var stream =
        start().open(Methods.SIGN_STREAM, CallOptions.DEFAULT.withCompression("gzip")).read();
    for (int i = 0; i < 3; i++) {
      assertTrue(stream.ask(frame(1000)).getResults(999).hasSignature());
    }
  }

  @Test
  void aCancelledStreamLeavesNoTimerForItsRateQuota() throws Exception {
    clients = List.of(client("a", new Settings.Quota(0.001, 1000)));
    start();
    Peer a = peer("a");
    a.sign(items(10));
    for (int i = 0; i < 5; i++) {
      var stream = a.open(Methods.SIGN_STREAM);
      stream.call.sendMessage(frame(1));
      await(() -> service.heldBytes() > Call.WINDOW_BYTES);
      stream.call.cancel("no longer wanted", null);
      await(() -> service.heldBytes() == 0);
    }
    assertTrue(service.timers() <= 2, service.timers() + " timers");
  }

  @Test
  void aCallWhoseStatusIsStuckBehindUnreadResultsIsResetIfItSendsTooMuch() throws Exception {
    limits = new Settings.Limits(1 << 20, 10_000, 16 << 20, 8 << 20);
    start();
    ManagedChannel narrow =
        NettyChannelBuilder.forAddress(service.addresses().service())
            .usePlaintext()
            .flowControlWindow(1024)
            .build();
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
      await(() -> service.heldBytes() == 0);
      assertEquals(0, metric("splicesig_calls_open"));
    } finally {
      narrow.shutdownNow();
    }
  }
}
