package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.server.Peer.item;

import io.grpc.CallOptions;
import io.grpc.stub.ClientCalls;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.Signature;
import org.splicesig.proto.v1.Verdict;

/** A response of the size that docs/service.md gives reaches a client with gRPC's defaults. */
class ResponseSizeTest extends ServiceFixture {
  private static final int STOCK_BYTES = 4 << 20;

  private static Signature parsed(SignResult result) {
    return assertDoesNotThrow(() -> Signature.parseFrom(result.getSignature()));
  }

  /** Gives each stream a batch to splice to. */
  private static void age(Peer peer, int streams) {
    peer.sign(items(streams, streams));
    peer.sign(item("between")); // The previous entry would need no splice.
  }

  private static List<SignItem> items(int count, int streams) {
    return IntStream.range(0, count)
        .mapToObj(i -> item("m" + i).setStream("s" + i % streams).setId("i".repeat(100)).build())
        .toList();
  }

  @Test
  void aResponseThatFitsWithoutItsSplicesArrivesAndVerifies() throws Exception {
    int count = 6000;
    // Small batches make a deep history, and so long splices.
    keys.put(
        "default",
        new ServiceSettings.Key(
            key, new ServiceSettings.Tuning(null, 16, null, null, null, null, null)));
    Peer peer = start();
    age(peer, count); // Each item has a stream of its own, so each would have a splice.
    List<SignResult> results =
        ClientCalls.blockingUnaryCall(
                peer.channel,
                Methods.SIGN,
                CallOptions.DEFAULT.withMaxInboundMessageSize(STOCK_BYTES),
                SignRequest.newBuilder().addAllItems(items(count, count)).build())
            .getResultsList();
    long spliced = results.stream().filter(result -> parsed(result).getSplicesCount() > 0).count();
    assertTrue(0 < spliced && spliced < count, spliced + " kept their splices");
    for (int i : new int[] {0, count - 1}) {
      assertEquals(
          Verdict.VERDICT_VALID,
          peer.verify(Peer.claim("m" + i, results.get(i)).setStrict(true)).getVerdict());
    }
  }

  @Test
  void aClientWithAHigherLimitGetsAllThatItAskedFor() throws Exception {
    Peer peer = start();
    age(peer, 10_000);
    List<SignResult> results = peer.sign(items(10_000, 10_000));
    assertEquals(10_000, results.size());
    assertTrue(results.stream().allMatch(result -> parsed(result).getSplicesCount() > 0));
  }
}
