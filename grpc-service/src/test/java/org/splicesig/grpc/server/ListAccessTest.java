package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.server.Peer.await;
import static org.splicesig.grpc.server.Peer.codeOf;
import static org.splicesig.grpc.server.Peer.item;
import static org.splicesig.grpc.server.Peer.listClaim;
import static org.splicesig.grpc.server.Peer.listItem;
import static org.splicesig.grpc.server.Peer.listed;

import com.google.protobuf.ByteString;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.splicesig.ManualTime;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.keys.SigningKey;
import org.splicesig.proto.v1.ListedMessages;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.Verdict;

/** Rights, limits, quotas and metrics reach every message of a list. */
class ListAccessTest extends ServiceFixture {
  private static ServiceSettings.Client allowed(Set<String> keys, Set<String> contexts) {
    return new ServiceSettings.Client(
        "c", List.of(token("c", null)), Set.of(), keys, contexts, ServiceSettings.Quota.DEFAULT);
  }

  /** Returns a list that has a message for each of these contexts. */
  private static SignItem under(String... contexts) {
    ListedMessages.Builder list = listed(contexts.length);
    Arrays.stream(contexts).map(ByteString::copyFromUtf8).forEach(list::addContexts);
    return SignItem.newBuilder().setList(list).build();
  }

  private static List<String> outcomes(List<SignResult> results) {
    return results.stream()
        .map(result -> result.hasBundle() ? "signed" : result.getError().getMessage())
        .toList();
  }

  private static final String NO_KEY = "this client may not sign with that key";
  private static final String NO_CONTEXT = "this client may not sign under that context";

  @Test
  void oneForbiddenContextDeniesTheWholeList() throws Exception {
    keys.put("other", untuned(SigningKey.generate()));
    clients = List.of(allowed(Set.of("default"), Set.of("a", "b/*", "splicesig*")));
    start();
    String reserved = Caller.RESERVED_CONTEXT + "timestamp";
    assertEquals(
        List.of(
            "signed",
            NO_CONTEXT,
            NO_CONTEXT,
            NO_CONTEXT,
            NO_CONTEXT,
            NO_CONTEXT,
            NO_CONTEXT,
            NO_KEY),
        outcomes(
            peer("c")
                .sign(
                    List.of(
                        under("a", "b/1", "splicesig"),
                        under("a", "a", "z"),
                        under("a", ""),
                        under("a", reserved),
                        under("z").toBuilder().setContext("a").build(),
                        listItem(2).setContext(reserved).build(),
                        listItem(2).build(),
                        under("a").toBuilder().setKey("other").build()))));
    assertEquals(13, metric("splicesig_client_denied_total{client=\"c\"}"));
    assertEquals(12, metric("splicesig_sign_failed_total{key=\"default\",reason=\"denied\"}"));
  }

  /** With batches of two, some parts are at the sealer and the others are queued. */
  @ParameterizedTest
  @CsvSource({"2, false", "2, true", "100, false", "100, true"})
  void aReloadDropsTheListsThatNeedALostRight(int maxBatch, boolean losesKey) throws Exception {
    clients = List.of(allowed(Set.of("*"), Set.of("*")));
    Gate gate = new Gate();
    tune(null, maxBatch);
    start();
    gate.shut();
    var stream = peer("c").open(Methods.SIGN_STREAM);
    stream.call.sendMessage(
        SignStreamRequest.newBuilder()
            .addItems(under("a", "b", "a", "a", "lost"))
            .addItems(under("a", "b", "a"))
            .addItems(listItem(50).setContext("lost"))
            .build());
    await(() -> signStats().depth() == 58);
    long signed = signStats().signed();

    clients = List.of(allowed(losesKey ? Set.of() : Set.of("*"), Set.of("a", "b")));
    service.reload(settings());
    gate.open.complete(null);
    assertEquals(
        losesKey ? List.of(NO_KEY, NO_KEY, NO_KEY) : List.of(NO_CONTEXT, "signed", NO_CONTEXT),
        outcomes(stream.responses.take().getResultsList()));
    await(() -> signStats().depth() == 0);
    assertEquals(signed + (losesKey ? 0 : 3), signStats().signed());
  }

  @Test
  void itemsPerCallCountsMessagesAndDigests() throws Exception {
    limits = new ServiceSettings.Limits(1 << 20, 256, 1 << 20, 8 << 20);
    Peer peer = start();
    SignItem digests =
        SignItem.newBuilder()
            .setList(listed(0).setDigests(ByteString.copyFrom(new byte[32 * 55])))
            .build();
    List<SignItem> full =
        new ArrayList<>(List.of(listItem(200).build(), digests, item("m").build()));
    SignResult signed = peer.sign(full).get(0);
    full.add(item("m").build());
    Status status = assertThrows(StatusRuntimeException.class, () -> peer.sign(full)).getStatus();
    assertEquals(Status.Code.INVALID_ARGUMENT, status.getCode());
    assertEquals(
        "a request has at most 256 messages, counting those in lists; split it",
        status.getDescription());
    assertTrue(peer.verify(listClaim(256, signed)).hasRejectedRange());
    assertEquals(Status.Code.INVALID_ARGUMENT, codeOf(() -> peer.verify(listClaim(257, signed))));
  }

  @Test
  void theRateQuotaAndMetricsCountMessages() throws Exception {
    ManualTime clock = new ManualTime(Instant.now());
    time = clock;
    clients = List.of(client("c", new ServiceSettings.Quota(100, 150)));
    start();
    Peer peer = peer("c");
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> peer.sign(listItem(151))));
    SignResult signed = peer.sign(listItem(60));
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> peer.sign(listItem(60))));
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> peer.verify(listClaim(60, signed))));
    clock.advance(Duration.ofSeconds(1));
    assertEquals(Verdict.VERDICT_VALID, peer.verify(listClaim(60, signed)).getVerdict());
    await(() -> signStats().depth() == 0 && service.verifyStats().depth() == 0);
    assertEquals(120, metric("splicesig_client_items_total{client=\"c\"}"));
    assertEquals(60, metric("splicesig_sign_signed_total{key=\"default\"}"));
    assertEquals(60, metric("splicesig_verify_valid_total"));
  }

  /** The limit is first the quota of outstanding items, and then the client's share of memory. */
  @ParameterizedTest
  @CsvSource({"15000, 64", "1000000, 4"})
  void hugeListsLeaveRoomForAnotherClient(int outstanding, int mebibytes) throws Exception {
    limits = new ServiceSettings.Limits(1 << 20, 100_000, 1 << 20, mebibytes << 20);
    clients =
        List.of(
            client("hog", new ServiceSettings.Quota(Double.POSITIVE_INFINITY, outstanding)),
            client("other", ServiceSettings.Quota.DEFAULT));
    Gate gate = new Gate();
    start();
    gate.shut();
    Peer hog = peer("hog");
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> hog.sign(listItem(20_000))));
    var flood = hog.open(Methods.SIGN_STREAM);
    for (int i = 0; i < 3; i++) {
      flood.call.sendMessage(SignStreamRequest.newBuilder().addItems(listItem(10_000)).build());
    }
    await(() -> service.shared.budget.requestBytes() > CallAdmission.WINDOW_BYTES);
    assertEquals(10_000, signStats().depth());
    assertEquals(10_000, metric("splicesig_client_outstanding{client=\"hog\"}"));

    var other = peer("other").open(Methods.SIGN_STREAM);
    other.call.sendMessage(Peer.frame(10));
    await(() -> signStats().depth() == 10_010); // It is ahead of the rest of the flood.
    gate.open.complete(null);
    assertTrue(other.responses.take().getResults(9).hasSignature());
    for (int i = 0; i < 3; i++) {
      assertTrue(flood.responses.take().getResults(0).hasBundle());
    }
  }
}
