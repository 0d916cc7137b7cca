package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.server.Peer.codeOf;
import static org.splicesig.grpc.server.Peer.item;

import io.grpc.CallOptions;
import io.grpc.Channel;
import io.grpc.ClientInterceptors;
import io.grpc.ManagedChannel;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import io.grpc.netty.NettyChannelBuilder;
import io.grpc.stub.ClientCalls;
import io.grpc.stub.MetadataUtils;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.splicesig.ManualTime;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResponse;

/** A client that makes unary calls faster than their requests can be read. */
class BacklogTest extends ServiceFixture {
  private final ManualTime clock = new ManualTime(Instant.now());
  private ManagedChannel connection;

  @BeforeEach
  void connect() throws IOException {
    time = clock;
    limits = new ServiceSettings.Limits(1 << 20, 10_000, 16 << 20, 8 << 20);
    clients =
        List.of(
            client("a", ServiceSettings.Quota.DEFAULT), client("b", ServiceSettings.Quota.DEFAULT));
    start();
    connection =
        NettyChannelBuilder.forAddress(service.addresses().service()).usePlaintext().build();
  }

  @AfterEach
  void disconnect() {
    connection.shutdownNow();
  }

  @Test
  void newCallsAreRefusedUntilTheLateOnesMove() {
    var late = begin(Arrivals.LATE_CALLS);
    sign("a", CallAdmission.WINDOW_BYTES);
    sign("a", 1); // They have been overtaken, but only just.
    clock.advance(Duration.ofNanos(Arrivals.LATE_NANOS));
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> sign("a", 1)));
    sign("b", 1);

    for (var open : late.subList(0, late.size() - Arrivals.CALLS_AFTER_REFUSAL + 1)) {
      assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> sign("a", 1)));
      open.call.sendMessage(request(1));
      open.call.halfClose();
      assertEquals(Status.Code.OK, open.code());
    }
    sign("a", 1);

    begin(1); // This one is not late, but the backlog may not build again just yet.
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> sign("a", 1)));
    clock.advance(Duration.ofNanos(Arrivals.AFTER_REFUSAL_NANOS));
    sign("a", 1);
  }

  @Test
  void aPauseIsNoBacklogAndNorAreCancelledCalls() {
    var late = begin(Arrivals.LATE_CALLS);
    clock.advance(Duration.ofSeconds(1));
    sign("a", CallAdmission.WINDOW_BYTES);
    late.get(0).call.cancel("no longer wanted", null);
    sign("a", 1);
  }

  /** gRPC's client would keep the stream, and the rest of the request, waiting for a window. */
  @Test
  void aRequestThatIsRefusedUnreadIsNotLeftOnTheConnection() throws Exception {
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> sign("a", 8 << 20)));
    assertTrue(connection.shutdown().awaitTermination(30, TimeUnit.SECONDS));
  }

  /** Begins calls to Sign as if they were streams, so that their headers go alone. */
  private List<Peer.Open<SignRequest, SignResponse>> begin(int count) {
    sign("b", 1); // Calls that wait for it to connect may start in any order.
    var method = Methods.SIGN.toBuilder().setType(MethodType.BIDI_STREAMING).build();
    var calls =
        Stream.generate(() -> new Peer.Open<>(as("a").newCall(method, CallOptions.DEFAULT)))
            .limit(count)
            .toList();
    for (var open : calls) {
      open.call.start(open, new Metadata());
      open.read();
    }
    sign("b", 1); // The connection keeps their order.

    return calls;
  }

  private void sign(String client, int bytes) {
    SignResponse response =
        ClientCalls.blockingUnaryCall(
            as(client), Methods.SIGN, CallOptions.DEFAULT, request(bytes));
    assertTrue(response.getResults(0).hasSignature());
  }

  private static SignRequest request(int bytes) {
    return SignRequest.newBuilder().addItems(item("x".repeat(bytes))).build();
  }

  private Channel as(String client) {
    Metadata headers = new Metadata();
    headers.put(Wire.AUTHORIZATION, "Bearer " + client);
    return ClientInterceptors.intercept(
        connection, MetadataUtils.newAttachHeadersInterceptor(headers));
  }
}
