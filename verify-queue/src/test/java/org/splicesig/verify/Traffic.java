package org.splicesig.verify;

import static org.splicesig.verify.Verdicts.START;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import org.splicesig.ManualTime;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.SignQueue;
import org.splicesig.keys.Sealer;
import org.splicesig.proto.v1.Signature;

/** What a real signing queue issues when its seals come back in any order, or fail. */
final class Traffic {
  final Map<String, List<Item>> byStream = new HashMap<>();
  final List<Bundled> lists = new ArrayList<>();
  final int sealsInFlight;
  final long failedSeals;

  Traffic(String signer, CountingKey key, int epochLength, boolean withLists, Random random) {
    List<Runnable> unanswered = new ArrayList<>();
    int failEvery = 3 + random.nextInt(60);
    Sealer sealer =
        Sealer.of(
            key,
            data -> {
              CompletableFuture<byte[]> seal = new CompletableFuture<>();
              unanswered.add(
                  () -> seal.complete(random.nextInt(failEvery) == 0 ? null : key.seal(data)));
              return seal;
            });
    ManualTime time = new ManualTime(START);
    sealsInFlight = 1 + random.nextInt(random.nextBoolean() ? 3 : 16);
    SignQueue queue =
        SignQueue.builder(sealer)
            .stepped()
            .timeSource(time)
            .sealsPerSecond(Double.POSITIVE_INFINITY)
            .sealsInFlight(sealsInFlight)
            .maxBatch(1 + random.nextInt(6))
            .epochLength(epochLength)
            .build();
    List<Runnable> collect = new ArrayList<>();
    int streams = 1 + random.nextInt(6);
    for (int i = 0; i < 120 || queue.stats().depth() > 0; i++) {
      if (i < 120) {
        Message message = Message.of(signer + i).withContext("context " + i % 2);
        String stream = "stream " + random.nextInt(streams);
        CompletableFuture<byte[]> signed = queue.sign(message, stream);
        collect.add(() -> collect(signer, message, stream, signed));
        if (withLists && random.nextInt(8) == 0) {
          MessageList list =
              MessageList.ofMessages(
                  random
                      .ints(1 + random.nextInt(9))
                      .mapToObj(n -> Message.of("listed " + n))
                      .toList());
          CompletableFuture<byte[]> bundle = queue.signBundle(list, stream);
          collect.add(() -> collect(signer, list, bundle));
        }
      }
      time.advance(Duration.ofMillis(1));
      while (random.nextBoolean() && queue.process()) {}
      while (!unanswered.isEmpty() && random.nextInt(3) == 0) {
        unanswered.remove(random.nextInt(unanswered.size())).run();
      }
    }
    collect.forEach(Runnable::run);
    failedSeals = queue.stats().failedSeals();
  }

  private void collect(
      String signer, Message message, String stream, CompletableFuture<byte[]> signed) {
    if (!signed.isCompletedExceptionally()) {
      try {
        Item item = new Item(signer, message, Signature.parseFrom(signed.join()));
        byStream.computeIfAbsent(stream, absent -> new ArrayList<>()).add(item);
      } catch (InvalidProtocolBufferException e) {
        throw new AssertionError(e);
      }
    }
  }

  private void collect(String signer, MessageList list, CompletableFuture<byte[]> bundle) {
    if (!bundle.isCompletedExceptionally()) {
      lists.add(new Bundled(signer, list, ByteString.copyFrom(bundle.join())));
    }
  }

  List<Item> all() {
    return byStream.values().stream().flatMap(List::stream).toList();
  }
}
