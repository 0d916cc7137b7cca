package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.server.Peer.item;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.stub.ClientCalls;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResponse;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.Signature;
import org.splicesig.proto.v1.Splice;
import org.splicesig.proto.v1.Verdict;

/** A response of the size that docs/service.md gives reaches a client with gRPC's defaults. */
class ResponseSizeTest extends ServiceFixture {
  private static final int STOCK_BYTES = 4 << 20;

  /** What the docs allow each result, besides its seal and its id. */
  private static final int RESULT_BYTES = 840;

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

  /** The seals are the longest of Ed25519, P-384, RSA, ML-DSA-87 and any sealer. */
  @ParameterizedTest
  @ValueSource(ints = {64, 104, 1024, 4627, 52 << 10})
  void theLargestSignaturesFitAndEachStreamKeepsACopyOfItsSplices(int sealBytes) {
    ByteString path = ByteString.copyFrom(new byte[20 * 32]);
    Splice splice =
        Splice.newBuilder()
            .setIndex(1 << 19)
            .setEntryId(path.substring(0, 32))
            .setPath(path)
            .build();
    Signature largest =
        Signature.newBuilder()
            .setHead(path.substring(0, 149))
            .setSeal(ByteString.copyFrom(new byte[sealBytes]))
            .setLeafIndex(1 << 19)
            .setSalt(path.substring(0, 16))
            .setPath(path)
            .addAllSplices(Collections.nCopies(16, splice))
            .build();
    SignResult result =
        SignResult.newBuilder().setId("i".repeat(256)).setSignature(largest.toByteString()).build();
    int most = STOCK_BYTES / (RESULT_BYTES + sealBytes + 256);
    assertFits(SpliceTrimmer.fit(Collections.nCopies(most, result), streams(most, most)));

    int count = most * 9 / 10;
    String[] streams = streams(count, 7);
    List<SignResult> fitted = SpliceTrimmer.fit(Collections.nCopies(count, result), streams);
    assertFits(fitted);
    assertEquals(Collections.nCopies(7, result), fitted.subList(0, 7));
  }

  private static String[] streams(int count, int distinct) {
    return IntStream.range(0, count).mapToObj(i -> "s" + i % distinct).toArray(String[]::new);
  }

  private static void assertFits(List<SignResult> results) {
    int bytes = SignResponse.newBuilder().addAllResults(results).build().getSerializedSize();
    assertTrue(bytes <= STOCK_BYTES, bytes + " bytes");
  }
}
