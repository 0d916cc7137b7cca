package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.server.Peer.await;
import static org.splicesig.grpc.server.Peer.codeOf;
import static org.splicesig.grpc.server.Peer.item;

import io.grpc.CallOptions;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import io.grpc.health.v1.HealthCheckRequest;
import io.grpc.health.v1.HealthGrpc;
import io.grpc.reflection.v1.ServerReflectionGrpc;
import io.grpc.reflection.v1.ServerReflectionRequest;
import java.util.List;
import java.util.Set;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.splicesig.TimeSource;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignStreamRequest;

/** What a refused client is told, and what its operator sees. */
class RefusalLogTest extends ServiceFixture {
  private static final CallOptions GZIP = CallOptions.DEFAULT.withCompression("gzip");
  private static final String DENIED =
      "splicesig_sign_failed_total{key=\"default\",reason=\"denied\"}";

  private final LogLines log = new LogLines();
  private final AtomicLong nanos = new AtomicLong();

  RefusalLogTest() {
    clients = List.of(limited("app", "default"), limited("other", "elsewhere"));
    time =
        new TimeSource() {
          @Override
          public long currentTimeMillis() {
            return System.currentTimeMillis();
          }

          @Override
          public long nanoTime() {
            return nanos.get();
          }
        };
  }

  private static ServiceSettings.Client limited(String name, String key) {
    return new ServiceSettings.Client(
        name,
        List.of(token(name, null)),
        Set.of(),
        Set.of(key),
        Set.of(""),
        ServiceSettings.Quota.DEFAULT);
  }

  @AfterEach
  void stopListening() {
    log.close();
  }

  private static <Q> Status.Code gzipped(Peer peer, MethodDescriptor<Q, ?> method, Q request) {
    var call = peer.open(method, GZIP).read();
    call.call.sendMessage(request);
    call.call.halfClose();
    return call.code();
  }

  @Test
  void badTokensAreCountedAndLoggedAtALimitedRate() throws Exception {
    start();
    Peer stranger = peer("hunter2");
    for (int i = 0; i < 5; i++) {
      assertEquals(Status.Code.UNAUTHENTICATED, codeOf(() -> stranger.sign(item("x"))));
    }
    nanos.addAndGet(10_000_000_000L);
    var reflection = stranger.open(ServerReflectionGrpc.getServerReflectionInfoMethod());
    assertEquals(Status.Code.UNAUTHENTICATED, reflection.code());
    String line = "refused a call from 127.0.0.1: the bearer token is not known";
    assertEquals(List.of(line, line + " (and 4 since the last such line)"), log.lines);
    assertEquals(6, metric("splicesig_unauthenticated_total"));
  }

  @Test
  void deniedItemsAreCountedAndOneClientsFloodHidesNoOthers() throws Exception {
    start();
    SignItem forbidden = item("x").setContext("secret").build();
    peer("app").sign(List.of(forbidden, item("x").build(), forbidden));
    peer("other").sign(List.of(item("x").build(), item("x").setKey("made-up").build()));
    assertEquals(
        List.of(
            "refused an item for key default from client app at 127.0.0.1:"
                + " this client may not sign under that context",
            "refused an item for key default from client other at 127.0.0.1:"
                + " this client may not sign with that key"),
        log.lines);
    assertEquals(3, metric(DENIED));
    assertEquals(2, metric("splicesig_client_denied_total{client=\"app\"}"));
    assertEquals(2, metric("splicesig_client_denied_total{client=\"other\"}"));
    assertFalse(get("/metrics").body().contains("made-up"));
  }

  @Test
  void itemsThatAReloadDeniesAreCountedToo() throws Exception {
    time = TimeSource.system();
    Gate gate = new Gate();
    start();
    gate.shut();
    var stream = peer("app").open(Methods.SIGN_STREAM);
    stream.call.sendMessage(Peer.frame(3));
    await(() -> metric("splicesig_client_outstanding{client=\"app\"}") == 3);
    clients = List.of(limited("app", "elsewhere"));
    service.reload(settings());
    stream.responses.take();
    assertEquals(3, metric(DENIED));
    gate.open.complete(null);
  }

  @Test
  void aRequestThatInflatesPastTheLimitIsRefusedWithOneLine() throws Exception {
    start();
    Peer app = peer("app");
    String huge = "x".repeat(5 << 20);
    for (int i = 0; i < 3; i++) {
      assertEquals(
          Status.Code.RESOURCE_EXHAUSTED,
          gzipped(app, Methods.SIGN, SignRequest.newBuilder().addItems(item(huge)).build()));
    }
    var stream = app.open(Methods.SIGN_STREAM, GZIP).read();
    stream.call.sendMessage(Peer.frame(2));
    stream.call.sendMessage(SignStreamRequest.newBuilder().addItems(item(huge)).build());
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, stream.code());
    assertTrue(stream.responses.remove().getResults(1).hasSignature()); // It was accepted.

    assertEquals(
        Status.Code.RESOURCE_EXHAUSTED,
        gzipped(
            peer(null),
            HealthGrpc.getCheckMethod(),
            HealthCheckRequest.newBuilder().setService(huge.substring(0, 9999)).build()));
    assertEquals(
        Status.Code.RESOURCE_EXHAUSTED,
        gzipped(
            app,
            ServerReflectionGrpc.getServerReflectionInfoMethod(),
            ServerReflectionRequest.newBuilder().setHost(huge).build()));
    assertEquals(
        List.of(
            "refused a request from client app at 127.0.0.1:"
                + " the request inflates to more than this server's limit; split it"),
        log.lines);
  }

  @Test
  void aHealthRequestThatIsNoProtobufLogsNoError() throws Exception {
    var check = HealthGrpc.getCheckMethod().toBuilder(RequestParser.RAW, RequestParser.RAW).build();
    assertEquals(Status.Code.INVALID_ARGUMENT, gzipped(start(), check, new byte[] {-1}));
    assertEquals(List.of(), log.lines);
  }
}
