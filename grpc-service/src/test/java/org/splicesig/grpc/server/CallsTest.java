package org.splicesig.grpc.server;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.grpc.server.Peer.await;
import static org.splicesig.grpc.server.Peer.claim;
import static org.splicesig.grpc.server.Peer.codeOf;
import static org.splicesig.grpc.server.Peer.frame;
import static org.splicesig.grpc.server.Peer.item;
import static org.splicesig.grpc.server.Peer.items;

import com.google.protobuf.ByteString;
import io.grpc.MethodDescriptor;
import io.grpc.MethodDescriptor.MethodType;
import io.grpc.Status;
import io.grpc.StatusRuntimeException;
import java.time.Duration;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.SignMode;
import org.splicesig.SignatureInfo;
import org.splicesig.StandaloneVerifier;
import org.splicesig.UndecidedException;
import org.splicesig.Verified;
import org.splicesig.grpc.wire.Methods;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.KeyFiles;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.TrustedKey;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.proto.v1.ErrorCode;
import org.splicesig.proto.v1.ListKeysRequest;
import org.splicesig.proto.v1.PublicKey;
import org.splicesig.proto.v1.SignItem;
import org.splicesig.proto.v1.SignResult;
import org.splicesig.proto.v1.SignStreamResponse;
import org.splicesig.proto.v1.SigningProto;
import org.splicesig.proto.v1.Verdict;
import org.splicesig.proto.v1.VerificationProto;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyRequest;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.proto.v1.VerifyStreamRequest;
import org.splicesig.proto.v1.VerifyStreamResponse;

class CallsTest extends ServiceFixture {
  @Test
  void theMethodsAreThoseOfTheSchema() {
    Set<String> declared = new HashSet<>();
    Stream.of(SigningProto.getDescriptor(), VerificationProto.getDescriptor())
        .flatMap(file -> file.getServices().get(0).getMethods().stream())
        .forEach(
            m ->
                declared.add(
                    m.getService().getFullName()
                        + "/"
                        + m.getName()
                        + m.isClientStreaming()
                        + m.getInputType().getName()
                        + m.getOutputType().getName()));
    Set<String> ours = new HashSet<>();
    for (MethodDescriptor<?, ?> m :
        List.of(
            Methods.SIGN,
            Methods.SIGN_STREAM,
            Methods.LIST_KEYS,
            Methods.VERIFY,
            Methods.VERIFY_STREAM)) {
      ours.add(
          m.getFullMethodName()
              + (m.getType() != MethodType.UNARY)
              + typeOf(m.getRequestMarshaller())
              + typeOf(m.getResponseMarshaller()));
    }
    assertEquals(declared, ours);
  }

  private static String typeOf(MethodDescriptor.Marshaller<?> marshaller) {
    return ((MethodDescriptor.ReflectableMarshaller<?>) marshaller)
        .getMessageClass()
        .getSimpleName();
  }

  @Test
  void aMessageOrItsDigestIsSignedAndVerified() throws Exception {
    Peer peer = start();
    Message message = Message.of("hi").withContext("é");
    SignResult signed =
        peer.sign(
            SignItem.newBuilder()
                .setDigest(ByteString.copyFrom(message.digest()))
                .setContext("é")
                .setId("mine"));
    assertEquals("mine", signed.getId());
    Verified alone =
        new StandaloneVerifier(new TrustStore().add("a", key.publicKey()))
            .verify("a", message, signed.getSignature().toByteArray());

    VerifyItem.Builder claim = claim("hi", signed).setRawContext(ByteString.copyFromUtf8("é"));
    assertEquals(
        VerifyResult.newBuilder().setVerdict(Verdict.VERDICT_VALID).setSealChecked(true).build(),
        peer.verify(claim));
    VerifyResult detailed =
        peer.call(
                Methods.VERIFY, VerifyRequest.newBuilder().addItems(claim).setDetails(true).build())
            .getResults(0);
    assertEquals(alone.keyId().toString(), detailed.getKeyId());
    assertEquals(ResultEncoder.timestamp(alone.signedAt()), detailed.getSignedAt());
    assertEquals(Verdict.VERDICT_VALID, peer.verify(claim("", peer.sign(item("")))).getVerdict());
    assertEquals(List.of(), peer.sign(List.of()));
  }

  @Test
  void aBadItemFailsAloneWithItsReason() throws Exception {
    Peer peer = start();
    List<SignResult> signed =
        peer.sign(
            Stream.of(
                    item("good"),
                    SignItem.newBuilder(),
                    SignItem.newBuilder().setDigest(ByteString.copyFromUtf8("short")),
                    item("x").setContext("c".repeat(256)),
                    item("x").setStream("s".repeat(257)),
                    item("x".repeat((1 << 20) + 1)),
                    item("x").setKey("absent"),
                    item("x").setContext("splicesig/v1/health"))
                .map(SignItem.Builder::build)
                .toList());
    assertEquals(
        List.of(0, 1, 1, 1, 1, 1, 3, 2),
        signed.stream().map(result -> result.getError().getCodeValue()).toList());

    SignResult good = signed.get(0);
    List<VerifyResult> results =
        peer.call(
                Methods.VERIFY,
                VerifyRequest.newBuilder()
                    .addItems(claim("good", good).clearSigner())
                    .addItems(claim("good", good))
                    .addItems(claim("forged", good))
                    .addItems(claim("good", good).setSigner("other"))
                    .addItems(claim("good", good).clearSignature())
                    .build())
            .getResultsList();
    assertEquals(
        List.of(0, 1, 2, 2, 2), results.stream().map(VerifyResult::getVerdictValue).toList());
    assertEquals(
        List.of(0, 0, 3, 4, 1), results.stream().map(VerifyResult::getReasonValue).toList());
    assertEquals(ErrorCode.ERROR_CODE_INVALID_ITEM, results.get(0).getError().getCode());
  }

  @Test
  void everyRejectionHasAReasonOnTheWireAndNothingElseIsAVerdict() {
    for (RejectedException.Reason reason : RejectedException.Reason.values()) {
      assertTrue(ResultEncoder.failed("", new RejectedException(reason, "")).getReasonValue() > 0);
    }
    for (UndecidedException.Reason reason : UndecidedException.Reason.values()) {
      VerifyResult result = ResultEncoder.failed("", new UndecidedException(reason, "", null));
      assertEquals(Verdict.VERDICT_UNSPECIFIED, result.getVerdict());
      assertTrue(result.hasError());
    }
  }

  @Test
  void clientsShareBatchesButNotStreams() throws Exception {
    clients =
        List.of(
            client("a", ServiceSettings.Quota.DEFAULT), client("b", ServiceSettings.Quota.DEFAULT));
    keys.put(
        "default",
        new ServiceSettings.Key(
            key, new ServiceSettings.Tuning(null, 2, Duration.ofHours(1), null, null, null, null)));
    start();
    Peer a = peer("a");
    Peer b = peer("b");
    SignItem inStream = item("x").setStream("s").build();
    assertEquals(2, a.sign(List.of(inStream, inStream)).size());
    assertEquals(2, a.sign(items(2)).size());
    CompletableFuture<SignResult> byA =
        CompletableFuture.supplyAsync(() -> a.sign(inStream.toBuilder()));
    SignatureInfo ofB =
        SignatureInfo.parse(b.sign(inStream.toBuilder()).getSignature().toByteArray());
    SignatureInfo ofA = SignatureInfo.parse(byA.join().getSignature().toByteArray());
    assertTrue(Arrays.equals(ofA.entryId(), ofB.entryId()));
    assertEquals(List.of(0), ofA.splicedIndexes());
    assertEquals(List.of(), ofB.splicedIndexes());
  }

  @Test
  void aSigningStreamAnswersFrameForFrameAndEndsWithTheClient() throws Exception {
    var stream = start().open(Methods.SIGN_STREAM);
    IntStream.range(0, 50).forEach(i -> stream.call.sendMessage(frame(i)));
    stream.call.halfClose();
    assertEquals(Status.Code.OK, stream.code());
    assertEquals(
        IntStream.range(0, 50).boxed().toList(),
        stream.responses.stream().map(SignStreamResponse::getResultsCount).toList());
  }

  private static VerifyStreamRequest.Builder request() {
    return VerifyStreamRequest.newBuilder();
  }

  private static List<String> ids(VerifyStreamResponse response) {
    return response.getResultsList().stream()
        .map(r -> r.getId() + "=" + r.getVerdictValue())
        .toList();
  }

  @Test
  void deferredItemsAreForcedByIdByTagOrAllAndOnlyOnTheirOwnStream() throws Exception {
    keys.put(
        "default",
        new ServiceSettings.Key(
            key, new ServiceSettings.Tuning(SignMode.SIMPLE, null, null, null, null, null, null)));
    Peer peer = start();
    List<SignResult> signed = peer.sign(items(7));
    Function<Integer, VerifyItem.Builder> at = i -> claim("m" + i, signed.get(i)).setId("" + i);
    var mine = peer.open(Methods.VERIFY_STREAM);
    var other = peer.open(Methods.VERIFY_STREAM);
    VerifyStreamRequest deferred =
        request()
            .addItems(at.apply(0))
            .addItems(at.apply(1).addTags("t").addTags(""))
            .addItems(at.apply(2))
            .addItems(at.apply(3).setForce(true))
            .build();
    assertEquals(List.of("3=1"), ids(mine.ask(deferred)));
    assertEquals(
        List.of("4=1"),
        ids(
            other.ask(
                request()
                    .addItems(at.apply(4))
                    .addForceIds("0")
                    .addForceTags("t")
                    .setForceAll(true)
                    .build())));
    assertEquals(2, service.verifyStats().publicKeyChecks());

    assertEquals(List.of("0=0"), ids(mine.ask(request().addItems(at.apply(5).setId("0")).build())));
    assertEquals(List.of("=0"), ids(mine.ask(request().addItems(at.apply(5).clearId()).build())));
    assertEquals(
        List.of("1=1"), ids(mine.ask(request().addForceTags("").addForceIds("absent").build())));
    assertEquals(List.of("0=1"), ids(mine.ask(request().addForceIds("0").build())));
    assertEquals(List.of("2=1"), ids(mine.ask(request().setForceAll(true).build())));
    mine.call.sendMessage(request().addItems(at.apply(6).setId("0")).build());
    mine.call.halfClose();
    assertEquals(Status.Code.OK, mine.code());
    assertEquals(List.of("0=1"), ids(mine.responses.remove()));
  }

  @Test
  void requestsPastTheLimitsAreRefusedByName() throws Exception {
    Peer peer = start();
    Status many =
        assertThrows(
                StatusRuntimeException.class,
                () -> peer.sign(Collections.nCopies(1_000_000, SignItem.getDefaultInstance())))
            .getStatus();
    assertEquals(Status.Code.INVALID_ARGUMENT, many.getCode());
    assertTrue(many.getDescription().contains("10000"));
    assertEquals(
        Status.Code.RESOURCE_EXHAUSTED, codeOf(() -> peer.sign(item("x".repeat(5 << 20)))));
    assertEquals(
        Status.Code.INVALID_ARGUMENT,
        codeOf(
            () ->
                peer.verify(
                    VerifyItem.newBuilder().addAllTags(Collections.nCopies(500_000, "t")))));
    var raw = Methods.SIGN.toBuilder(RequestParser.RAW, RequestParser.RAW).build();
    for (String garbage : List.of("ff", "0a7f00", "0b0c", "0a02ffff")) {
      assertEquals(
          Status.Code.INVALID_ARGUMENT,
          codeOf(() -> peer.call(raw, HexFormat.of().parseHex(garbage))));
    }

    var stream = peer.open(Methods.SIGN_STREAM);
    stream.call.sendMessage(frame(3));
    stream.call.sendMessage(frame(10_001));
    assertEquals(Status.Code.INVALID_ARGUMENT, stream.code());
    assertEquals(3, stream.responses.remove().getResultsCount());
    assertTrue(peer.sign(items(10_000)).stream().allMatch(SignResult::hasSignature));
  }

  @Test
  void keysAreListedWithTheirTerms() throws Exception {
    VerifyingKey retired = SigningKey.generate(Algorithm.P256).publicKey();
    trusted.put("default", List.of(TrustedKey.of(retired).withNotAfter(Instant.ofEpochSecond(99))));
    List<PublicKey> listed =
        start().call(Methods.LIST_KEYS, ListKeysRequest.getDefaultInstance()).getKeysList();
    assertEquals(List.of(true, false), listed.stream().map(PublicKey::getActive).toList());
    assertEquals(
        key.publicKey(), KeyFiles.parseVerifyingKey(listed.get(0).getPublicKey().toByteArray()));
    assertFalse(listed.get(0).hasNotAfter() || listed.get(0).hasNotBefore());
    assertEquals(99, listed.get(1).getNotAfter().getSeconds());
  }

  @Test
  void metricsCountAndHoldNoClientText() throws Exception {
    Peer peer = start();
    assertEquals(
        Verdict.VERDICT_REJECTED,
        peer.verify(claim("x", peer.sign(item("x"))).setSigner("intruder")).getVerdict());
    assertTrue(peer.sign(item("x").setKey("intruder")).hasError());
    await(() -> metric("splicesig_calls_seconds_count{code=\"OK\",method=\"Sign\"}") == 2);
    assertEquals(1, metric("splicesig_sign_signed_total{key=\"default\"}"));
    assertEquals(1, metric("splicesig_verify_rejected_total{reason=\"unknown-key\"}"));
    assertFalse(get("/metrics").body().contains("intruder"));
    assertEquals(404, get("/health/absent").statusCode());
    assertEquals(404, get("/healthy").statusCode());
  }
}
