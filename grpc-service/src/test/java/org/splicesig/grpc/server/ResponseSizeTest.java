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
import org.splicesig.Bundle;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.internal.SignatureWriter;
import org.splicesig.internal.bundle.BundleWriter;
import org.splicesig.internal.sign.SignedRun;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResponse;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.Signature;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.tree.MerkleTree;
import org.splicesig.tree.TreeHasher;

/** A response of the size that docs/service.md gives reaches a client with gRPC's defaults. */
class ResponseSizeTest extends ServiceFixture {
  private static final int STOCK_BYTES = 4 << 20;

  // What the docs allow each signature's result and each part of a bundle, besides seal and id.
  private static final int RESULT_BYTES = 840;
  private static final int PART_BYTES = 1420;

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

  @Test
  void bundlesLoseTheirSplicesTooAndStillVerify() throws Exception {
    int count = 6000;
    tune(null, 16);
    Peer peer = start();
    age(peer, count);
    SignRequest.Builder request = SignRequest.newBuilder();
    items(count, count).forEach(item -> request.addItems(item.toBuilder().setList(Peer.listed(1))));
    SignResponse response = peer.call(Methods.SIGN, request.build());
    assertTrue(response.getSerializedSize() <= STOCK_BYTES);
    int spliced = 0;
    for (SignResult result : response.getResultsList()) {
      assertEquals("i".repeat(100), result.getId());
      spliced +=
          Bundle.parse(result.getBundle().toByteArray()).parts().get(0).splicedIndexes().size();
    }
    assertTrue(0 < spliced && spliced < count, spliced + " kept their splices");
    for (int i : new int[] {0, count - 1}) {
      assertEquals(
          Verdict.VERDICT_VALID,
          peer.verify(Peer.listClaim(1, response.getResults(i)).setStrict(true)).getVerdict());
    }
  }

  /** A tree whose paths have 20 hashes, as those of the largest batch do. */
  private static MerkleTree deepTree() {
    return MerkleTree.ofHashes(1 << 20, leaves -> {}, new TreeHasher());
  }

  @Test
  void theLargestPartFits() {
    // The two leaves in the middle share no node but the root.
    byte[] ending =
        BundleWriter.seededEnding(deepTree(), (1 << 19) - 1, 2, new byte[16], List.of());
    byte[] seal = new byte[52 << 10];
    EncodedSignResponse response = new EncodedSignResponse(new String[] {"i".repeat(256)});
    response.setBundle(0, BundleWriter.ofOnePart(new byte[149], seal, ending));
    response.finish();
    assertTrue(sent(response).getSerializedSize() <= PART_BYTES + seal.length + 256);
  }

  /** The seals are the longest of Ed25519, P-384, RSA, ML-DSA-87 and any sealer. */
  @Test
  void theLargestSignaturesFitAndEachStreamKeepsACopyOfItsSplices() throws Exception {
    MerkleTree tree = deepTree();
    for (int sealBytes : new int[] {64, 104, 1024, 4627, 52 << 10}) {
      int most = STOCK_BYTES / (RESULT_BYTES + sealBytes + 256);
      assertTrue(largest(tree, sealBytes, most, most).getSerializedSize() <= STOCK_BYTES);

      SignResponse fitted = largest(tree, sealBytes, most * 9 / 10, 7);
      assertTrue(fitted.getSerializedSize() <= STOCK_BYTES);
      assertEquals(most * 9 / 10, fitted.getResultsCount());
      for (SignResult first : fitted.getResultsList().subList(0, 7)) {
        assertEquals(16, parsed(first).getSplicesCount());
      }
    }
  }

  /** Builds the runs directly, since a queue would need a million seals to make such splices. */
  private static SignResponse largest(MerkleTree tree, int sealBytes, int count, int streams)
      throws ReflectiveOperationException {
    ByteString splice =
        ByteString.copyFrom(SignatureWriter.splice(1 << 19, new byte[32], new byte[20 * 32]));
    byte[] splices = ByteString.copyFrom(Collections.nCopies(16, splice)).toByteArray();
    var newRun = SignedRun.class.getDeclaredConstructors()[0];
    newRun.setAccessible(true);
    EncodedSignResponse response =
        new EncodedSignResponse(Collections.nCopies(count, "i".repeat(256)).toArray(String[]::new));
    for (int stream = 0; stream < streams; stream++) {
      int[] items = IntStream.iterate(stream, i -> i < count, i -> i + streams).toArray();
      byte[] salts = new byte[16 * items.length];
      response.setSignatures(
          items,
          (SignedRun)
              newRun.newInstance(
                  new byte[149], new byte[sealBytes], tree, 1 << 19, salts, splices));
    }
    response.finish();
    return sent(response);
  }

  /** Also checks the length that the transport is told beforehand. */
  private static SignResponse sent(EncodedSignResponse response) {
    int length = assertDoesNotThrow(response::available);
    byte[] bytes = assertDoesNotThrow(response::readAllBytes);
    assertEquals(length, bytes.length);
    return assertDoesNotThrow(() -> SignResponse.parseFrom(bytes));
  }
}
