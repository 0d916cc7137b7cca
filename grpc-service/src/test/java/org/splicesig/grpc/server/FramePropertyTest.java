package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.server.Peer.item;
import static org.splicesig.grpc.server.Peer.listItem;
import static org.splicesig.grpc.server.Peer.listed;

import com.google.protobuf.ByteString;
import io.grpc.Metadata;
import io.grpc.Status;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.splicesig.Bundle;
import org.splicesig.Head;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.SignMode;
import org.splicesig.StandaloneVerifier;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ListedMessages;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignResponse;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamRequest;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyRequest;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.proto.v1.VerifyStreamRequest;

/** However a frame's items are grouped and cut, each gets its own result, once. */
class FramePropertyTest extends ServiceFixture {
  /** An item and its messages, or the error that it must get. */
  private record Case(SignItem item, List<Message> messages, ErrorCode error) {
    String signer() {
      return item.getKey().isEmpty() ? "default" : item.getKey();
    }
  }

  private static <T> T pick(Random random, List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  /** Changes a few fields of the item before, so that there are both runs and near misses. */
  private static Case next(Random random, SignItem before, String id) {
    SignItem.Builder item = before.toBuilder().setId(id).clearContent();
    List<String> contexts = List.of("", "a", "b");
    switch (random.nextInt(10)) {
      case 0 -> item.setKey(pick(random, List.of("", "default", "second")));
      case 1 -> item.setStream(pick(random, List.of("", "s", "t")));
      case 2 -> item.setContext(pick(random, contexts));
      case 3 -> item.setRawContext(ByteString.copyFromUtf8(pick(random, contexts)));
      default -> {}
    }
    String context = item.getContext() + item.getRawContext().toStringUtf8();
    boolean isList = random.nextInt(5) == 0;
    boolean ownContexts = isList && context.isEmpty() && random.nextBoolean();
    boolean digests = random.nextInt(4) == 0;
    List<Message> messages = new ArrayList<>();
    ListedMessages.Builder list = ListedMessages.newBuilder();
    for (int left = isList ? 1 + random.nextInt(12) : 1; left > 0; left--) {
      byte[] body = new byte[pick(random, List.of(0, 8, 32, 32, 200))];
      random.nextBytes(body);
      String own = ownContexts ? pick(random, contexts) : context;
      messages.add(Message.of(body).withContext(own));
      if (ownContexts) {
        list.addContexts(ByteString.copyFromUtf8(own));
      }
      if (digests) {
        list.setDigests(list.getDigests().concat(ByteString.copyFrom(Message.of(body).digest())));
      } else {
        list.addMessages(ByteString.copyFrom(body));
      }
    }
    if (isList) {
      item.setList(list);
    } else if (digests) {
      item.setDigest(list.getDigests());
    } else {
      item.setMessage(list.getMessages(0));
    }
    ErrorCode invalid = ErrorCode.ERROR_CODE_INVALID_ITEM;
    return switch (random.nextInt(50)) {
      case 0 -> bad(item.clearContent(), invalid);
      case 1 -> bad(item.setDigest(ByteString.copyFromUtf8("short")), invalid);
      case 2 -> bad(item.setList(listed(0)), invalid);
      case 3 -> bad(item.setId(id.repeat(300)), invalid);
      case 4 -> bad(item.setStream("s".repeat(257)), invalid);
      case 5 -> bad(item.setKey("absent"), ErrorCode.ERROR_CODE_KEY_NOT_FOUND);
      case 6 ->
          bad(
              item.setList(listed(2)).setContext(Caller.RESERVED_CONTEXT),
              ErrorCode.ERROR_CODE_PERMISSION_DENIED);
      case 7 ->
          bad(
              item.setMessage(ByteString.EMPTY).setContext(Caller.RESERVED_CONTEXT),
              ErrorCode.ERROR_CODE_PERMISSION_DENIED);
      default -> new Case(item.build(), messages, null);
    };
  }

  private static Case bad(SignItem.Builder item, ErrorCode error) {
    return new Case(item.build(), List.of(), error);
  }

  private static List<Case> cases(Random random) {
    List<Case> cases = new ArrayList<>();
    SignItem before = SignItem.getDefaultInstance();
    for (int left = random.nextInt(80); left > 0; left--) {
      Case next = next(random, before, "id " + left);
      cases.add(next);
      before = next.error == null ? next.item : before;
    }
    return cases;
  }

  @ParameterizedTest
  @CsvSource({"1, SPLICED,", "2, SPLICED, 3", "3, SPLICED, 16", "4, MERKLE, 5", "5, SIMPLE,"})
  void everyItemOfARandomFrameGetsItsOwnResult(int seed, SignMode mode, Integer maxBatch)
      throws Exception {
    Random random = new Random(seed);
    SigningKey second = SigningKey.generate();
    keys.put("second", untuned(second));
    tune(mode, maxBatch);
    StandaloneVerifier alone =
        new StandaloneVerifier(
            new TrustStore().add("default", key.publicKey()).add("second", second.publicKey()));
    Peer peer = start();
    var stream = peer.open(Methods.SIGN_STREAM);
    List<List<Case>> frames = IntStream.range(0, 8).mapToObj(i -> cases(random)).toList();
    for (List<Case> frame : frames) {
      stream.call.sendMessage(
          SignStreamRequest.newBuilder()
              .addAllItems(frame.stream().map(Case::item).toList())
              .build());
    }
    for (List<Case> frame : frames) {
      List<SignResult> results = stream.responses.take().getResultsList();
      assertEquals(frame.size(), results.size());
      List<VerifyItem> claims = new ArrayList<>();
      for (int i = 0; i < frame.size(); i++) {
        Case sent = frame.get(i);
        SignResult result = results.get(i);
        assertEquals(sent.item.getId(), result.getId());
        if (sent.error != null) {
          assertEquals(sent.error, result.getError().getCode());
          continue;
        }
        if (sent.item.hasList()) {
          alone.verifyBundle(
              sent.signer(),
              MessageList.ofMessages(sent.messages),
              result.getBundle().toByteArray());
        } else {
          alone.verify(sent.signer(), sent.messages.get(0), result.getSignature().toByteArray());
        }
        claims.add(claim(sent, result, random));
      }
      assertVerdicts(peer, claims);
    }
  }

  /** The id ends in the verdict that the claim must get. */
  private static VerifyItem claim(Case sent, SignResult result, Random random) {
    SignItem item = sent.item;
    VerifyItem.Builder claim =
        VerifyItem.newBuilder()
            .setSigner(sent.signer())
            .setRawContext(ItemDecoder.context(item))
            .setSignature(result.getSignature())
            .setBundle(result.getBundle())
            .setStrict(random.nextInt(8) == 0)
            .setForce(random.nextInt(8) == 0)
            .addAllTags(pick(random, List.of(List.of(), List.of(), List.of(), List.of("t"))));
    switch (item.getContentCase()) {
      case LIST -> claim.setList(item.getList());
      case DIGEST -> claim.setDigest(item.getDigest());
      default -> claim.setMessage(item.getMessage());
    }
    Verdict expected = Verdict.VERDICT_REJECTED;
    switch (random.nextInt(10)) {
      case 0 -> claim.setSigner(sent.signer().equals("second") ? "default" : "second");
      case 1 -> {
        claim.setContext("other");
        if (item.hasList()) {
          claim.getListBuilder().clearContexts();
        }
      }
      case 2 -> {
        claim.clearSigner();
        expected = Verdict.VERDICT_UNSPECIFIED;
      }
      default -> expected = Verdict.VERDICT_VALID;
    }
    return claim.setId(item.getId() + " " + expected).build();
  }

  private static void assertVerdicts(Peer peer, List<VerifyItem> claims) throws Exception {
    var stream = peer.open(Methods.VERIFY_STREAM);
    stream.call.sendMessage(VerifyStreamRequest.newBuilder().addAllItems(claims).build());
    stream.call.halfClose();
    assertEquals(Status.Code.OK, stream.code());
    List<VerifyResult> streamed =
        stream.responses.stream().flatMap(each -> each.getResultsList().stream()).toList();
    List<VerifyResult> unary =
        peer.call(Methods.VERIFY, VerifyRequest.newBuilder().addAllItems(claims).build())
            .getResultsList();
    List<String> ids = claims.stream().map(VerifyItem::getId).toList();
    assertEquals(ids, unary.stream().map(VerifyResult::getId).toList());
    assertEquals(
        ids.stream().sorted().toList(),
        streamed.stream().map(VerifyResult::getId).sorted().toList());
    for (List<VerifyResult> results : List.of(unary, streamed)) {
      results.forEach(
          result ->
              assertTrue(result.getId().endsWith(result.getVerdict().name()), result::toString));
    }
  }

  /** An idle queue would seal a frame's first items at once, if it could take them alone. */
  @Test
  void aFrameEntersTheQueueAtOnce() throws Exception {
    var stream = start().open(Methods.SIGN_STREAM);
    SignStreamRequest.Builder frame = SignStreamRequest.newBuilder().addItems(listItem(10));
    IntStream.range(0, 1000)
        .forEach(i -> frame.addItems(item("m").setStream("s" + i % 7).setContext("c" + i % 50)));
    for (int i = 0; i < 10; i++) {
      List<SignResult> results = stream.ask(frame.build()).getResultsList();
      Head head = Bundle.parse(results.get(0).getBundle().toByteArray()).parts().get(0).head();
      assertTrue(head.batchSize() >= 1010, head.batchSize() + " messages");
    }
  }

  @Test
  void theSigningThreadSendsNoResponse() throws Exception {
    Gate gate = new Gate();
    start();
    gate.shut();
    DirectStream<EncodedSignResponse> stream =
        new DirectStream<>(
            Methods.SIGN_STREAM,
            DirectStream.connection(),
            call -> new SignCall(service.shared, call, new Metadata()));
    stream.receive(Peer.frame(3));
    gate.open.complete(null);
    assertEquals(3, SignResponse.parseFrom(stream.responses.take()).getResultsCount());
    // The service's own threads stand in for a connection's where there is no transport.
    assertTrue(
        stream.lastSender.getName().startsWith("splicesig-service"), stream.lastSender::getName);
    stream.cancel();
  }
}
