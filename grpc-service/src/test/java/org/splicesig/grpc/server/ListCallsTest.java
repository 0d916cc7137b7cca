package org.splicesig.grpc.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.server.Peer.await;
import static org.splicesig.grpc.server.Peer.item;
import static org.splicesig.grpc.server.Peer.listClaim;
import static org.splicesig.grpc.server.Peer.listItem;
import static org.splicesig.grpc.server.Peer.listed;

import com.google.protobuf.ByteString;
import com.google.protobuf.util.JsonFormat;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.Bundle;
import org.splicesig.Head;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.SignMode;
import org.splicesig.StandaloneVerifier;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.keys.TrustStore;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.ListRange;
import org.splicesig.proto.v1.ListedMessages;
import org.splicesig.proto.v1.RejectionReason;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignRequest;
import org.splicesig.proto.v1.SignResponse;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.proto.v1.VerifiedPart;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyRequest;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.proto.v1.VerifyStreamRequest;

/** Lists in each of the four calls, as docs/service.md describes them. */
class ListCallsTest extends ServiceFixture {
  private static ByteString utf8(String text) {
    return ByteString.copyFromUtf8(text);
  }

  private static ListRange range(int first, int count) {
    return ListRange.newBuilder().setFirst(first).setCount(count).build();
  }

  private static ListedMessages.Builder digests(int count) {
    ByteBuffer packed = ByteBuffer.allocate(32 * count);
    IntStream.range(0, count).forEach(i -> packed.put(Message.of("m" + i).digest()));
    return ListedMessages.newBuilder().setDigests(ByteString.copyFrom(packed.array()));
  }

  private static VerifyResult rejected(RejectionReason reason, int first, int count) {
    return VerifyResult.newBuilder()
        .setVerdict(Verdict.VERDICT_REJECTED)
        .setReason(reason)
        .setRejectedRange(range(first, count))
        .build();
  }

  private static VerifyStreamRequest.Builder frame(VerifyItem.Builder... items) {
    VerifyStreamRequest.Builder frame = VerifyStreamRequest.newBuilder();
    Arrays.stream(items).forEach(frame::addItems);
    return frame;
  }

  private static ByteString withSpoiledSeal(ByteString bundle, int part) throws Exception {
    byte[] bytes = bundle.toByteArray();
    String seal =
        ByteString.copyFrom(Bundle.parse(bytes).parts().get(part).seal()).toString(ISO_8859_1);
    bytes[bundle.toString(ISO_8859_1).indexOf(seal)] ^= 1;
    return ByteString.copyFrom(bytes);
  }

  @Test
  void theDocumentedJsonIsSignedAndVerified() throws Exception {
    Peer peer = start();
    String list = "\"list\":{\"messages\":[\"aGk=\",\"aG8=\"]},\"context\":\"c\"";
    SignRequest.Builder sign = SignRequest.newBuilder();
    JsonFormat.parser().merge("{\"items\":[{" + list + "}]}", sign);
    SignResponse signed = peer.call(Methods.SIGN, sign.build());
    byte[] bundle = signed.getResults(0).getBundle().toByteArray();
    String field = "\"bundle\":\"" + Base64.getEncoder().encodeToString(bundle) + "\"";
    JsonFormat.Printer printer =
        JsonFormat.printer().preservingProtoFieldNames().omittingInsignificantWhitespace();
    assertEquals("{\"results\":[{" + field + "}]}", printer.print(signed));

    MessageList messages = MessageList.ofMessages(List.of(Message.of("hi"), Message.of("ho")));
    StandaloneVerifier alone = new StandaloneVerifier(new TrustStore().add("a", key.publicKey()));
    assertEquals(2, alone.verifyBundle("a", messages.withContext("c"), bundle).size());

    VerifyRequest.Builder verify = VerifyRequest.newBuilder();
    JsonFormat.parser()
        .merge("{\"items\":[{" + list + ",\"signer\":\"default\"," + field + "}]}", verify);
    assertEquals(
        "{\"results\":[{\"verdict\":\"VERDICT_VALID\",\"seal_checked\":true}]}",
        printer.print(peer.call(Methods.VERIFY, verify.build())));
  }

  @Test
  void digestsStandForMessagesAndOwnContextsForTheItems() throws Exception {
    Peer peer = start();
    ListedMessages.Builder own = digests(3).addAllContexts(Collections.nCopies(3, utf8("c")));
    SignResult signed = peer.sign(SignItem.newBuilder().setList(own));
    assertEquals(
        Verdict.VERDICT_VALID, peer.verify(listClaim(3, signed).setContext("c")).getVerdict());
    assertEquals(
        Verdict.VERDICT_VALID, peer.verify(listClaim(3, signed).setList(own)).getVerdict());
    VerifyResult mismatch = rejected(RejectionReason.REJECTION_REASON_MISMATCH, 0, 3);
    assertEquals(mismatch, peer.verify(listClaim(3, signed)));
    assertEquals(
        mismatch, peer.verify(listClaim(3, signed).setList(own.setContexts(2, utf8("d")))));
  }

  @Test
  void aRejectionNamesTheFailingPartOrTheWholeList() throws Exception {
    tune(null, 4);
    Peer peer = start();
    SignResult signed = peer.sign(listItem(10));
    assertEquals(
        rejected(RejectionReason.REJECTION_REASON_MISMATCH, 4, 4),
        peer.verify(listClaim(10, signed).setList(listed(10).setMessages(5, utf8("other")))));
    assertEquals(
        rejected(RejectionReason.REJECTION_REASON_BAD_SEAL, 8, 2),
        peer.verify(listClaim(10, signed).setBundle(withSpoiledSeal(signed.getBundle(), 2))));
    assertEquals(
        rejected(RejectionReason.REJECTION_REASON_UNKNOWN_KEY, 0, 4),
        peer.verify(listClaim(10, signed).setSigner("another")));
    for (int count : new int[] {8, 11}) {
      assertEquals(
          rejected(RejectionReason.REJECTION_REASON_MISMATCH, 0, count),
          peer.verify(listClaim(count, signed)));
    }
    for (ByteString bad : List.of(ByteString.EMPTY, signed.getBundle().substring(0, 300))) {
      assertEquals(
          rejected(RejectionReason.REJECTION_REASON_MALFORMED, 0, 10),
          peer.verify(listClaim(10, signed).setBundle(bad)));
    }
  }

  @ParameterizedTest
  @CsvSource({"false, false", "false, true", "true, false", "true, true"})
  void detailsGiveEachPartAndStrictChecksEverySeal(boolean streamed, boolean strict)
      throws Exception {
    tune(null, 4);
    Peer peer = start();
    SignResult signed = peer.sign(listItem(10));
    VerifyItem.Builder claim = listClaim(10, signed).setStrict(strict).setId("1").setForce(true);
    VerifyResult result =
        streamed
            ? peer.open(Methods.VERIFY_STREAM)
                .ask(frame(claim).setDetails(true).build())
                .getResults(0)
            : peer.call(
                    Methods.VERIFY,
                    VerifyRequest.newBuilder().addItems(claim).setDetails(true).build())
                .getResults(0);
    assertEquals("1", result.getId());
    assertEquals(Verdict.VERDICT_VALID, result.getVerdict());
    assertEquals(strict, result.getSealChecked());
    assertEquals(strict ? 3 : 1, service.verifyStats().publicKeyChecks());
    List<Bundle.Part> parts = Bundle.parse(signed.getBundle().toByteArray()).parts();
    assertEquals(
        IntStream.range(0, 3)
            .mapToObj(
                i ->
                    VerifiedPart.newBuilder()
                        .setRange(range(4 * i, i < 2 ? 4 : 2))
                        .setKeyId(key.publicKey().id().toString())
                        .setSignedAt(ResultEncoder.timestamp(parts.get(i).head().time()))
                        .setSealChecked(strict || i == 2)
                        .build())
            .toList(),
        result.getPartsList());
    assertEquals(0, peer.verify(claim).getPartsCount());
  }

  @Test
  void aDeferredListWaitsForItsOwnForce() throws Exception {
    tune(SignMode.MERKLE, null); // So that no list vouches for another.
    Peer peer = start();
    VerifyStreamRequest.Builder lists = frame();
    for (String id : List.of("by id", "by tag", "with all")) {
      lists.addItems(listClaim(5, peer.sign(listItem(5))).setId(id).addTags("tag " + id));
    }
    var stream = peer.open(Methods.VERIFY_STREAM);
    stream.call.sendMessage(lists.build());
    await(() -> service.verifyStats().depth() == 15);
    assertEquals(0, service.verifyStats().publicKeyChecks());

    VerifyResult repeat = stream.ask(frame().addItems(lists.getItems(0)).build()).getResults(0);
    assertEquals(ErrorCode.ERROR_CODE_INVALID_ITEM, repeat.getError().getCode());
    List<VerifyStreamRequest.Builder> forces =
        List.of(
            frame().addForceIds("by id"),
            frame().addForceTags("tag by tag"),
            frame().setForceAll(true));
    for (int i = 0; i < forces.size(); i++) {
      assertEquals(
          List.of(
              VerifyResult.newBuilder()
                  .setId(lists.getItems(i).getId())
                  .setVerdict(Verdict.VERDICT_VALID)
                  .setSealChecked(true)
                  .build()),
          stream.ask(forces.get(i).build()).getResultsList());
      assertEquals(i + 1, service.verifyStats().publicKeyChecks());
    }
    // The fixture checks that cancelling the stream releases this one.
    stream.call.sendMessage(frame(listClaim(5, peer.sign(listItem(5))).setId("left")).build());
    await(() -> service.verifyStats().depth() == 5);
  }

  @Test
  void aBadListGetsItsOwnErrorInEveryCall() throws Exception {
    limits = new ServiceSettings.Limits(64, 256, 1 << 20, 8 << 20);
    Peer peer = start();
    String either = "a list has either messages or digests, and at least one";
    String contexts =
        "a list's contexts are one for each of its messages, in place of the item's context";
    ByteString overlong = utf8("x".repeat(256));
    record Bad(ListedMessages.Builder list, String context, String why) {}
    SignResult good = peer.sign(listItem(2));
    var signing = peer.open(Methods.SIGN_STREAM);
    for (Bad bad :
        List.of(
            new Bad(listed(0), "", either),
            new Bad(digests(1).addMessages(utf8("m")), "", either),
            new Bad(
                listed(0).setDigests(overlong.substring(0, 33)),
                "",
                "SHA-256 digests have 32 bytes each, so they cannot fill 33"),
            new Bad(
                listed(1).addMessages(overlong),
                "",
                "a message has at most 64 bytes; send its SHA-256 digest instead"),
            new Bad(listed(2).addContexts(utf8("c")), "", contexts),
            new Bad(listed(1).addContexts(utf8("c")).addContexts(utf8("c")), "", contexts),
            new Bad(listed(1).addContexts(utf8("c")), "c", contexts),
            new Bad(
                listed(1).addContexts(overlong), "", "a context has at most 255 bytes, not 256"),
            new Bad(listed(1), "x".repeat(256), "a context has at most 255 bytes, not 256"))) {
      List<SignItem> items =
          List.of(
              SignItem.newBuilder().setList(bad.list).setContext(bad.context).build(),
              listItem(2).build());
      for (List<SignResult> results :
          List.of(
              peer.sign(items),
              signing
                  .ask(SignStreamRequest.newBuilder().addAllItems(items).build())
                  .getResultsList())) {
        assertEquals(invalid(bad.why), results.get(0).getError());
        assertTrue(results.get(1).hasBundle());
      }
      assertInvalid(peer, listClaim(2, good).setList(bad.list).setContext(bad.context), bad.why);
    }
    String proof = "a list is proved by a bundle, and one message by a signature";
    SignResult single = peer.sign(item("m0"));
    assertInvalid(peer, listClaim(2, good).setSignature(single.getSignature()), proof);
    assertInvalid(peer, Peer.claim("m0", single).setBundle(good.getBundle()), proof);
    assertInvalid(peer, listClaim(2, good).clearList(), "the item has no message, digest or list");
  }

  private static ItemError invalid(String why) {
    return ItemError.newBuilder()
        .setCode(ErrorCode.ERROR_CODE_INVALID_ITEM)
        .setMessage(why)
        .build();
  }

  private static void assertInvalid(Peer peer, VerifyItem.Builder claim, String why)
      throws InterruptedException {
    VerifyResult expected = VerifyResult.newBuilder().setId("1").setError(invalid(why)).build();
    assertEquals(expected, peer.verify(claim.setId("1")));
    assertEquals(
        expected, peer.open(Methods.VERIFY_STREAM).ask(frame(claim).build()).getResults(0));
  }

  @ParameterizedTest
  @EnumSource(names = {"SPLICED", "MERKLE"})
  void theRouteIsAtTheDocumentedOffsets(SignMode mode) throws Exception {
    tune(mode, 4);
    byte[] bundle = start().sign(listItem(10)).getBundle().toByteArray();
    Head head = Bundle.parse(bundle).parts().get(0).head();
    byte[] routed = head.history().map(Head.History::treeId).orElse(head.batchRoot());
    boolean spliced = mode == SignMode.SPLICED;
    assertEquals(spliced ? 2 : 1, bundle[9]);
    int at = spliced ? 70 : 38;
    assertArrayEquals(routed, Arrays.copyOfRange(bundle, at, at + routed.length));

    MessageList messages =
        MessageList.of(listed(10).getMessagesList().stream().map(ByteString::toByteArray).toList());
    byte[] signature = Bundle.parse(bundle).signatures(messages).get(0);
    assertEquals(spliced, signature[1] == (byte) 0x95);
    at = spliced ? 64 : 31;
    assertArrayEquals(routed, Arrays.copyOfRange(signature, at, at + routed.length));
  }
}
