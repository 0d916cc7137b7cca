package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.server.Peer.await;
import static org.splicesig.grpc.server.Peer.frame;
import static org.splicesig.grpc.server.Peer.item;

import io.grpc.ChannelCredentials;
import io.grpc.Status;
import java.io.IOException;
import java.security.cert.X509Certificate;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.splicesig.ManualTime;
import org.splicesig.SignatureInfo;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustedKey;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;

/** A right that a reload takes away is gone for open streams and queued items too. */
class NarrowingTest extends ServiceFixture {
  private static final ServiceSettings.Tuning ONE_AT_A_TIME =
      new ServiceSettings.Tuning(null, 1, null, Double.POSITIVE_INFINITY, 1, null, null);

  private final SigningKey fresh = SigningKey.generate();

  private Gate shutGate() throws IOException {
    Gate gate = new Gate();
    keys.put("default", new ServiceSettings.Key(gate, ONE_AT_A_TIME));
    start();
    gate.shut();
    return gate;
  }

  @Test
  void aThiefsQueuedItemsNeverMeetTheNewKey() throws Exception {
    clients =
        List.of(
            client("thief", ServiceSettings.Quota.DEFAULT),
            client("own", ServiceSettings.Quota.DEFAULT));
    Gate gate = shutGate();
    var stolen = peer("thief").open(Methods.SIGN_STREAM);
    stolen.call.sendMessage(frame(100));
    await(() -> signStats().depth() == 100);
    var honest = peer("own").open(Methods.SIGN_STREAM);
    honest.call.sendMessage(frame(3));
    await(() -> signStats().depth() == 103);
    long signed = signStats().signed();

    clients = clients.subList(1, 2);
    trusted.put("default", List.of(TrustedKey.of(key.publicKey()).asRevoked()));
    keys.put("default", new ServiceSettings.Key(fresh, ONE_AT_A_TIME));
    service.reload(settings());
    gate.open.complete(null);

    assertEquals(Status.Code.UNAUTHENTICATED, stolen.code());
    assertEquals(List.of(), List.copyOf(stolen.responses));
    for (SignResult result : honest.responses.take().getResultsList()) {
      byte[] signature = result.getSignature().toByteArray();
      assertEquals(fresh.publicKey().id(), SignatureInfo.parse(signature).head().keyId());
    }
    await(() -> signStats().depth() == 0);
    assertEquals(signed + 3, signStats().signed());
  }

  @Test
  void onlyTheItemsThatNeedALostRightAreDropped() throws Exception {
    ServiceSettings.Client all = client("c", ServiceSettings.Quota.DEFAULT);
    clients = List.of(all);
    Gate gate = shutGate();
    var stream = peer("c").open(Methods.SIGN_STREAM);
    SignStreamRequest.Builder frame = SignStreamRequest.newBuilder();
    List.of("kept", "lost", "lost", "kept").forEach(c -> frame.addItems(item("m").setContext(c)));
    stream.call.sendMessage(frame.build());
    await(() -> signStats().depth() == 4);

    clients =
        List.of(
            new ServiceSettings.Client(
                "c", all.tokens(), Set.of(), all.keys(), Set.of("kept"), all.quota()));
    service.reload(settings());
    gate.open.complete(null);
    assertEquals(
        List.of(false, true, true, false),
        stream.responses.take().getResultsList().stream()
            .map(result -> result.getError().getCode() == ErrorCode.ERROR_CODE_PERMISSION_DENIED)
            .toList());
  }

  @Test
  void itemsQueuedAcrossTheEndOfAKeysPeriodAreNotSigned() throws Exception {
    ManualTime clock = new ManualTime(Instant.EPOCH);
    time = clock;
    trusted.put(
        "default", List.of(TrustedKey.of(key.publicKey()).withNotAfter(Instant.ofEpochSecond(1))));
    Gate gate = shutGate();
    var stream = peer(null).open(Methods.SIGN_STREAM);
    long seals = signStats().seals();
    stream.call.sendMessage(frame(3));
    await(() -> signStats().depth() == 3 && signStats().seals() > seals);
    clock.advance(Duration.ofSeconds(1));
    gate.open.complete(null);
    assertEquals(
        List.of(true, false, false),
        stream.responses.take().getResultsList().stream().map(SignResult::hasSignature).toList());
  }

  @Test
  void aStreamEndsWhenItsCertificatesAuthorityIsReplaced() throws Exception {
    Authority first = new Authority();
    Authority.Identity server = first.server();
    tls =
        new ServiceSettings.Tls(
            List.of(server.certificate()), server.key(), List.of(first.root.certificate()));
    clients =
        List.of(
            new ServiceSettings.Client(
                "c",
                List.of(),
                Set.of("c.example"),
                Set.of("*"),
                Set.of("*"),
                ServiceSettings.Quota.DEFAULT));
    start();
    ChannelCredentials own = first.credentials(first.client("c", "c.example", Duration.ofHours(1)));
    Peer peer = keep(new Peer(service.addresses().service(), own, null));
    var stream = peer.open(Methods.SIGN_STREAM);
    assertTrue(stream.ask(frame(1)).getResults(0).hasSignature());

    X509Certificate second = new Authority().root.certificate();
    tls = tls.trusting(List.of(first.root.certificate(), second));
    service.reload(settings());
    assertTrue(stream.ask(frame(1)).getResults(0).hasSignature());
    tls = tls.trusting(List.of(second));
    service.reload(settings());
    assertEquals(Status.Code.UNAUTHENTICATED, stream.code());
    assertEquals(Status.Code.UNAUTHENTICATED, Peer.codeOf(() -> peer.sign(item("x"))));
  }
}
