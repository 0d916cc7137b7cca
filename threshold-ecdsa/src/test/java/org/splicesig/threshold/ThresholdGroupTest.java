package org.splicesig.threshold;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.splicesig.ManualTime;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.StandaloneVerifier;
import org.splicesig.grpc.addon.MemberChannels;
import org.splicesig.internal.Format;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.proto.v1.DescribeRequest;
import org.splicesig.proto.v1.SignHeadRequest;
import org.splicesig.proto.v1.SignHeadResponse;
import org.splicesig.threshold.net.ThresholdRpc;

class ThresholdGroupTest extends GroupFixture {
  @Test
  void movesToAnotherSetFailsBelowTheThresholdAndResumes() throws Exception {
    makeGroup(2, 3);
    start(1, 2);
    ThresholdGroup group = coordinator().build();
    SignQueue queue = queue(group);
    for (int i = 0; i < 5; i++) {
      sign(queue);
    }
    assertEquals(List.of("p1", "p2"), group.lastSigners());
    start(3);
    stop(1);
    sign(queue);
    assertEquals(List.of("p2", "p3"), group.lastSigners());
    assertEquals(1, journalled(3));

    stop(2);
    fails(
        queue,
        "only 1 of the group's 3 parties could sign, and 2 are needed",
        "p1 is unreachable",
        "p2 is unreachable");
    start(1);
    sign(queue);
    assertEquals(List.of("p1", "p3"), group.lastSigners());
    assertEquals(6, journalled(1));
  }

  @Test
  void sealsOverlapAcrossEpochs() throws Exception {
    makeGroup(3, 4);
    start(1, 2, 3, 4);
    SignQueue queue =
        closing(
            SignQueue.builder(closing(coordinator().build()))
                .maxBatch(1)
                .epochLength(5)
                .sealsPerSecond(1000)
                .sealTimeout(LONG)
                .build());
    List<CompletableFuture<byte[]>> signatures =
        IntStream.range(0, 12).mapToObj(i -> queue.sign(Message.of("m" + i))).toList();
    StandaloneVerifier verifier = new StandaloneVerifier(new TrustStore().add("group", key));
    for (int i = 0; i < 12; i++) {
      verifier.verify("group", Message.of("m" + i), signatures.get(i).join());
    }
    assertEquals(0, queue.stats().failedSeals());
  }

  @Test
  void aSilentSignerIsRacedAndThenAvoided() throws Exception {
    makeGroup(2, 3);
    Rogue silent = new Rogue(this, 1);
    silent.frames = frame -> null;
    start(2);
    ThresholdGroup group = coordinator().patience(Duration.ofMillis(200)).build();
    SignQueue queue = queue(group);
    CompletableFuture<byte[]> first = queue.sign(Message.of("first"));
    silent.asked.take();
    start(3);
    first.join();
    assertEquals(List.of("p2", "p3"), group.lastSigners());
    assertEquals(List.of(), bannedBy(2));
  }

  @Test
  void aStallerIsNamed() throws Exception {
    makeGroup(2, 3);
    Rogue staller = new Rogue(this, 1);
    staller.frames = frame -> null;
    start(2);
    MemberChannels service = as(SERVICE);
    SignHeadRequest request = request(head(System.currentTimeMillis(), 0), 0, 1, 2);
    List<CompletableFuture<SignHeadResponse>> calls =
        Stream.of(1, 2)
            .map(party -> service.call(party, ThresholdRpc.SIGN_HEAD, request, LONG.toNanos()))
            .toList();
    staller.sent.acquire(2);
    Supplier<List<Integer>> awaited =
        () ->
            service
                .call(
                    2, ThresholdRpc.DESCRIBE, DescribeRequest.getDefaultInstance(), LONG.toNanos())
                .join()
                .getAwaitedList();
    assertEquals(List.of(1), awaited.get());
    // The answer waits until the cancelled run is over.
    calls.get(1).cancel(false);
    assertEquals(List.of(), awaited.get());
  }

  @Test
  void aSpoiledFragmentIsRoutedAroundAndBansNobody() throws Exception {
    makeGroup(2, 3);
    Rogue liar = new Rogue(this, 1);
    liar.answers =
        answer -> {
          byte[] fragment = answer.getFragment().toByteArray();
          fragment[fragment.length - 1] ^= 1;
          return answer.toBuilder().setFragment(ByteString.copyFrom(fragment)).build();
        };
    start(2);
    ThresholdGroup group = coordinator().build();
    SignQueue queue = queue(group);
    fails(queue, "no 2 of the group's 3 parties could sign together", "one of p1, p2 spoiled");
    start(3);
    sign(queue);
    liar.asked.clear();
    sign(queue);
    assertEquals(List.of("p2", "p3"), group.lastSigners());
    assertEquals(List.of(), List.copyOf(liar.asked));
    assertEquals(List.of(), bannedBy(2));
  }

  @Test
  void aLiarsBansKeepOutOnlyItself() throws Exception {
    makeGroup(2, 3);
    Rogue liar = new Rogue(this, 1);
    liar.claimedBans = List.of(-1, 0, 1, 2, 3, 99);
    start(2, 3);
    ThresholdGroup group = coordinator().build();
    sign(queue(group));
    assertEquals(List.of("p2", "p3"), group.lastSigners());
  }

  @Test
  void aRefusalIsReportedAndThatPartyLeftOut() throws Exception {
    makeGroup(2, 3);
    parties.put(1, party(1).timeSource(new ManualTime(Instant.EPOCH)).start());
    start(2);
    SignQueue queue = queue(coordinator().build());
    fails(queue, "only 1 of", "p1 refused (the head's time is");
    start(3);
    sign(queue);
    assertEquals(0, journalled(1));
  }

  @Test
  void aWrongPublicKeyIsNamed() throws Exception {
    makeGroup(2, 3);
    start(1, 2);
    VerifyingKey other = SigningKey.generate(Algorithm.P256).publicKey();
    fails(
        queue(ThresholdGroup.builder(roster, SERVICE, other).timeout(LONG).build()),
        "p1 has a share of another key");
    assertThrows(
        IllegalArgumentException.class,
        () -> ThresholdGroup.builder(roster, SERVICE, SigningKey.generate().publicKey()));
    assertThrows(
        IllegalArgumentException.class,
        () -> ThresholdGroup.builder(roster, IDENTITIES.get(1), key));
  }

  @Test
  void closingFailsWhatIsUnderWayAndOnlyHeadsAreSealed() throws Exception {
    makeGroup(2, 3);
    Rogue silent = new Rogue(this, 1);
    silent.frames = frame -> null;
    start(2);
    ThresholdGroup group = coordinator().build();
    assertThrows(
        CompletionException.class,
        group.seal("any data".getBytes(UTF_8)).toCompletableFuture()::join);
    byte[] data = Format.sealedData(head(System.currentTimeMillis(), 0).getHead().toByteArray());
    CompletableFuture<byte[]> seal = group.seal(data).toCompletableFuture();
    silent.asked.take();
    group.close();
    for (CompletableFuture<byte[]> late : List.of(seal, group.seal(data).toCompletableFuture())) {
      assertEquals(
          "the threshold group is closed",
          assertThrows(CompletionException.class, late::join).getCause().getMessage());
    }
  }
}
