package org.splicesig;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.Signing.KEY;
import static org.splicesig.Signing.START;
import static org.splicesig.Signing.drain;
import static org.splicesig.Signing.failure;
import static org.splicesig.Signing.history;
import static org.splicesig.Signing.info;
import static org.splicesig.Signing.message;
import static org.splicesig.Signing.verify;

import com.google.protobuf.ByteString;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.splicesig.Signing.Remote;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.proto.v1.Signature;

class SignQueueTest {
  private final ManualTime time = new ManualTime(START);

  private SignQueue.Builder stepped(Sealer sealer) {
    return SignQueue.builder(sealer).stepped().timeSource(time);
  }

  private static List<CompletableFuture<byte[]>> sign(SignQueue queue, int count) {
    return IntStream.range(0, count).mapToObj(i -> queue.sign(message(i))).toList();
  }

  @ParameterizedTest
  @EnumSource(SignMode.class)
  void everySignatureVerifiesAloneAndOnlyForItsMessage(SignMode mode) throws Exception {
    SignQueue queue = stepped(KEY).mode(mode).build();
    List<CompletableFuture<byte[]>> signed = sign(queue, 131);
    drain(queue);
    Set<ByteString> salts = new HashSet<>();
    for (int i = 0; i < 131; i++) {
      byte[] signature = signed.get(i).getNow(null);
      assertEquals(
          new Verified("a", KEY.publicKey().id(), START, true), verify(KEY, message(i), signature));
      Message other = message(i).withContext("other");
      assertThrows(RejectedException.class, () -> verify(KEY, other, signature));
      assertEquals(mode == SignMode.SPLICED ? 2 : 1, info(signed.get(i)).head().kind());
      salts.add(Signature.parseFrom(signature).getSalt());
    }
    assertEquals(131, salts.size());
    SignStats stats = queue.stats();
    assertEquals(131, stats.signed());
    assertEquals(mode == SignMode.SIMPLE ? 131 : 1, stats.seals());
    assertEquals(mode == SignMode.SIMPLE ? Map.of(1, 131L) : Map.of(256, 1L), stats.batchSizes());
    assertEquals(0, stats.depth() + stats.depthBytes());
  }

  @Tag("both-providers")
  @ParameterizedTest
  @EnumSource(Algorithm.class)
  void everyAlgorithmSigns(Algorithm algorithm) throws Exception {
    SigningKey key = SigningKey.generate(algorithm);
    try (SignQueue queue = SignQueue.create(key)) {
      assertEquals(
          key.publicKey().id(), verify(key, message(0), queue.sign(message(0)).join()).keyId());
    }
  }

  @Test
  void saltsNeverRepeatAcrossRefillsOrQueues() throws Exception {
    Set<ByteString> salts = new HashSet<>();
    for (int round = 0; round < 2; round++) {
      SignQueue queue = stepped(KEY).maxBatch(5000).build();
      List<CompletableFuture<byte[]>> signed = sign(queue, 13_000);
      drain(queue);
      for (CompletableFuture<byte[]> one : signed) {
        salts.add(Signature.parseFrom(one.join()).getSalt());
      }
    }
    assertEquals(26_000, salts.size());
  }

  @Test
  void lingerEndsOnTimeOrWithAFullBatch() {
    SignQueue queue = stepped(KEY).linger(Duration.ofMillis(5)).maxBatch(4).build();
    assertEquals(Optional.empty(), queue.nextStepIn());
    CompletableFuture<byte[]> lone = queue.sign(message(0));
    time.advance(Duration.ofMillis(4));
    assertFalse(queue.process());
    assertEquals(Optional.of(Duration.ofMillis(1)), queue.nextStepIn());
    time.advance(Duration.ofMillis(1));
    drain(queue);
    assertTrue(lone.isDone());

    List<CompletableFuture<byte[]>> five = sign(queue, 5);
    drain(queue);
    assertTrue(five.get(3).isDone());
    assertFalse(five.get(4).isDone());
    queue.close();
    assertEquals(6, queue.stats().signed());
  }

  @Test
  void aRemoteSealerIsCappedAtTwentySealsASecondAndItsBatchesGrow() {
    SignQueue queue = stepped(Sealer.of(KEY.publicKey(), KEY::seal)).build();
    for (int ms = 0; ms < 1000; ms++) {
      assertEquals(10, sign(queue, 10).size());
      drain(queue);
      time.advance(Duration.ofMillis(1));
    }
    assertEquals(Map.of(16, 1L, 512, 19L), queue.stats().batchSizes());
  }

  @ParameterizedTest
  @EnumSource(SignMode.class)
  void sealsInFlightAreLimited(SignMode mode) {
    Remote remote = new Remote();
    SignQueue queue = stepped(remote).mode(mode).maxBatch(1).sealsInFlight(3).build();
    List<CompletableFuture<byte[]>> signed = sign(queue, 10);
    drain(queue);
    assertEquals(3, remote.asked.size());
    remote.succeed(1);
    drain(queue);
    assertTrue(signed.get(1).isDone());
    // A spliced head may not run further ahead of its history, which still waits for entry 0.
    assertEquals(mode == SignMode.SPLICED ? 3 : 4, remote.asked.size());
    remote.succeed(0);
    drain(queue);
    assertEquals(5, remote.asked.size());
  }

  @Test
  void rotationTakesQueuedMessagesAndLetsSealsInFlightFinish() throws Exception {
    Remote old = new Remote();
    SigningKey next = SigningKey.generate(Algorithm.P256);
    SignQueue queue = stepped(old).maxBatch(2).sealsInFlight(1).build();
    List<CompletableFuture<byte[]>> signed = sign(queue, 4);
    drain(queue);
    assertEquals(START.plusMillis(1), queue.rotate(next));
    drain(queue);
    assertEquals(
        next.publicKey().id(), verify(next, message(3), signed.get(3).getNow(null)).keyId());
    assertEquals(0, history(signed.get(3)).index());
    assertArrayEquals(new byte[32], history(signed.get(3)).previousEntryId());
    old.succeed(0);
    drain(queue);
    assertEquals(KEY.publicKey().id(), verify(KEY, message(0), signed.get(0).getNow(null)).keyId());
  }

  @Test
  void aFullSteppedQueueRefusesByCountAndByBytes() {
    for (SignQueue.Builder builder :
        List.of(stepped(KEY).capacity(3, 1 << 20), stepped(KEY).capacity(100, 600))) {
      SignQueue queue = builder.build();
      List<CompletableFuture<byte[]>> signed = sign(queue, 4);
      assertEquals(SignException.Reason.OVERLOADED, failure(signed.get(3)));
      drain(queue);
      assertEquals(3, queue.stats().signed());
      assertEquals(Map.of(SignException.Reason.OVERLOADED, 1L), queue.stats().failed());
      assertFalse(queue.sign(message(4)).isDone());
    }
  }

  @Test
  void badSettingsAreRefusedByName() {
    Map<String, Consumer<SignQueue.Builder>> settings =
        Map.of(
            "maxBatch", b -> b.maxBatch((1 << 20) + 1),
            "sealsInFlight", b -> b.sealsInFlight(17),
            "epochLength", b -> b.epochLength(0),
            "linger", b -> b.linger(Duration.ofSeconds(-1)),
            "sealTimeout", b -> b.sealTimeout(Duration.ZERO),
            "sealsPerSecond", b -> b.sealsPerSecond(Double.NaN),
            "capacity", b -> b.capacity(0, 1),
            "simple", b -> b.mode(SignMode.SIMPLE).maxBatch(2).build(),
            "stream", b -> b.build().sign(message(0), "x".repeat(1025)).join());
    settings.forEach(
        (name, set) -> {
          Exception e =
              assertThrows(IllegalArgumentException.class, () -> set.accept(stepped(KEY)));
          assertTrue(e.getMessage().contains(name), e.getMessage());
        });
    try (SignQueue threaded = SignQueue.create(KEY)) {
      assertThrows(IllegalStateException.class, threaded::process);
    }
  }
}
