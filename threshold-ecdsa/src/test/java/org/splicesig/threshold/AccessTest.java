package org.splicesig.threshold;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.google.protobuf.ByteString;
import io.grpc.CallOptions;
import io.grpc.ClientCall;
import io.grpc.Metadata;
import io.grpc.MethodDescriptor;
import io.grpc.Status;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.splicesig.SignatureInfo;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.proto.v1.DeliverRequest;
import org.splicesig.proto.v1.DescribeRequest;
import org.splicesig.proto.v1.HistoryEntry;
import org.splicesig.proto.v1.Proposal;
import org.splicesig.proto.v1.SignHeadRequest;
import org.splicesig.threshold.net.ThresholdRpc;
import org.splicesig.threshold.protocol.Frame;

/** Who may call a party, and what it will sign for them. */
class AccessTest extends GroupFixture {
  private final long now = System.currentTimeMillis();

  @BeforeEach
  void startOne() throws IOException {
    makeGroup(2, 3);
    start(1);
  }

  private static Status refusal(CompletableFuture<?> call) {
    return MemberChannels.status(assertThrows(CompletionException.class, call::join));
  }

  private <Q, R> CompletableFuture<R> call(
      MemberChannels caller, MethodDescriptor<Q, R> method, Q request) {
    return caller.call(1, method, request, LONG.toNanos());
  }

  private static DeliverRequest.Builder frame(int sender) {
    return DeliverRequest.newBuilder()
        .setRun(ByteString.copyFrom(new byte[32]))
        .setRound(1)
        .setSender(sender)
        .setRecipient(1);
  }

  @Test
  void strangersAndPlainTextGetNoFurtherThanTheHandshake() throws IOException {
    SignHeadRequest request = request(head(now, 0), 0, 1, 2);
    assertEquals(
        Status.Code.UNAVAILABLE,
        refusal(call(as(ThresholdIdentity.generate()), ThresholdRpc.SIGN_HEAD, request)).getCode());
    MemberChannels plain =
        closing(
            new MemberChannels(
                2, party -> SplicesigClient.at(roster.addressOf(1).toString()).channel()));
    assertEquals(
        Status.Code.UNAVAILABLE, refusal(call(plain, ThresholdRpc.SIGN_HEAD, request)).getCode());
    assertEquals(0, journalled(1));
  }

  @Test
  void aPartyAtAnothersAddressIsNotBelieved() throws IOException {
    parties.put(3, party(3).listen(roster.addressOf(2).toString()).start());
    CompletableFuture<?> call =
        as(SERVICE)
            .call(2, ThresholdRpc.DESCRIBE, DescribeRequest.getDefaultInstance(), LONG.toNanos());
    assertEquals(
        "its identity is not the one in the roster",
        ThresholdRpc.describe(assertThrows(CompletionException.class, call::join)));
  }

  @Test
  void eachRoleHasItsOwnMethodsAndNobodySpeaksForAnother() throws IOException {
    MemberChannels peer = as(IDENTITIES.get(2));
    for (CompletableFuture<?> denied :
        List.of(
            call(peer, ThresholdRpc.SIGN_HEAD, request(head(now, 0), 0, 1, 2)),
            call(peer, ThresholdRpc.DESCRIBE, DescribeRequest.getDefaultInstance()),
            call(as(SERVICE), ThresholdRpc.DELIVER, frame(1).build()),
            call(peer, ThresholdRpc.DELIVER, frame(3).build()),
            call(peer, ThresholdRpc.DELIVER, frame(2).setRecipient(3).build()))) {
      assertEquals(Status.Code.PERMISSION_DENIED, refusal(denied).getCode());
    }
    DeliverRequest large =
        frame(2).setBody(ByteString.copyFrom(new byte[Frame.MAX_BODY_BYTES + 1])).build();
    assertEquals(
        Status.Code.INVALID_ARGUMENT, refusal(call(peer, ThresholdRpc.DELIVER, large)).getCode());
    call(peer, ThresholdRpc.DELIVER, frame(2).build()).join();
    assertEquals(0, journalled(1));
  }

  @Test
  void onlyWellFormedHeadsOfItsKeyAreSigned() throws IOException {
    MemberChannels service = as(SERVICE);
    byte[] otherKey = head(now, 0).getHead().toByteArray();
    otherKey[1] ^= 1;
    Map<Proposal, String> refused =
        Map.of(
            Proposal.newBuilder().setHead(ByteString.copyFromUtf8("pay me")).build(),
                "not a well-formed",
            Proposal.newBuilder().setHead(ByteString.copyFrom(otherKey)).build(),
                "not of this group's key",
            head(now - 600_000, 0), "behind this member's clock");
    refused.forEach(
        (proposal, why) -> {
          String refusal =
              call(service, ThresholdRpc.SIGN_HEAD, request(proposal, 0, 1, 2)).join().getRefusal();
          assertTrue(refusal.contains(why), refusal);
        });
    for (Integer[] signers :
        new Integer[][] {{2, 3}, {2, 1}, {1}, {1, 1}, {1, 4}, {-1, 1}, {1, 2, 3}}) {
      assertTrue(
          call(service, ThresholdRpc.SIGN_HEAD, request(head(now, 0), 0, signers))
              .join()
              .getAbort()
              .startsWith("the signers are not"));
    }
    assertEquals(0, journalled(1));
  }

  @Test
  void aSecondHeadAtOneIndexIsRefusedAfterARestart() throws Exception {
    start(2);
    byte[] head = SignatureInfo.parse(sign(queue(coordinator().build()))).head().bytes();
    head[29] ^= 1;
    stop(1);
    start(1);
    Proposal fork = Proposal.newBuilder().setHead(ByteString.copyFrom(head)).build();
    String refusal =
        call(as(SERVICE), ThresholdRpc.SIGN_HEAD, request(fork, 0, 1, 3)).join().getRefusal();
    assertTrue(refusal.contains("another head"), refusal);
  }

  @Test
  void oversizedRequestsAreRefused() {
    DeliverRequest padded = frame(2).setRun(ByteString.copyFrom(new byte[500_000])).build();
    assertEquals(
        "the request is too long",
        refusal(call(as(IDENTITIES.get(2)), ThresholdRpc.DELIVER, padded)).getDescription());
    Proposal.Builder endless =
        head(now, 0).toBuilder()
            .addAllEntries(Collections.nCopies(4097, HistoryEntry.getDefaultInstance()));
    assertEquals(
        Status.Code.INVALID_ARGUMENT,
        refusal(call(as(SERVICE), ThresholdRpc.SIGN_HEAD, request(endless.build(), 0, 1, 2)))
            .getCode());
  }

  @Test
  void whatFollowsARequestCountsAgainstItsLimit() throws Exception {
    new Rogue(this, 2); // So the run stays open.
    var method =
        ThresholdRpc.SIGN_HEAD.toBuilder()
            .setType(MethodDescriptor.MethodType.BIDI_STREAMING)
            .build();
    var call = as(SERVICE).channel(1).newCall(method, CallOptions.DEFAULT);
    CompletableFuture<Status> status = new CompletableFuture<>();
    call.start(
        new ClientCall.Listener<>() {
          @Override
          public void onClose(Status closed, Metadata trailers) {
            status.complete(closed);
          }
        },
        new Metadata());
    call.sendMessage(request(head(now, 0), 0, 1, 2));
    var padding = SignHeadRequest.newBuilder().setNonce(ByteString.copyFrom(new byte[600_000]));
    call.sendMessage(padding.build());
    call.sendMessage(padding.build());
    assertEquals(Status.Code.CANCELLED, status.get(30, TimeUnit.SECONDS).getCode());
  }

  @Test
  void aRejectedIdentityIsToldApartFromAnAbsentParty() throws IOException {
    ThresholdIdentity stranger = ThresholdIdentity.generate();
    MemberChannels caller = as(stranger);
    // The party's alert can lose a race with the closing of its socket.
    assertTrue(
        IntStream.range(0, 20)
            .mapToObj(
                i -> call(caller, ThresholdRpc.DESCRIBE, DescribeRequest.getDefaultInstance()))
            .anyMatch(
                call ->
                    MemberChannels.isDenial(assertThrows(CompletionException.class, call::join))));
    assertFalse(
        MemberChannels.isDenial(
            Status.UNAVAILABLE.withDescription("Connection refused").asException()));
  }

  @Test
  void aCoordinatorsRunsAreBounded() throws Exception {
    new Rogue(this, 2); // It takes frames and, never being asked, sends none.
    MemberChannels service = as(SERVICE);
    CompletableFuture<?>[] calls =
        IntStream.range(0, 33)
            .mapToObj(i -> call(service, ThresholdRpc.SIGN_HEAD, request(head(now, 0), i, 1, 2)))
            .toArray(CompletableFuture<?>[]::new);
    assertEquals(Status.Code.RESOURCE_EXHAUSTED, refusal(CompletableFuture.anyOf(calls)).getCode());
  }
}
