package org.splicesig.grpc.server;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.splicesig.Verified;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.proto.v1.VerifyStreamRequest;
import org.splicesig.proto.v1.VerifyStreamResponse;
import org.splicesig.verify.VerifyQueue;

/** VerifyStream: items wait in the shared queue, under tags that only this stream can name. */
final class VerifyStreamCall extends Call<VerifyStreamRequest, VerifyStreamResponse> {
  private static final AtomicLong STREAMS = new AtomicLong();

  /** Keeps a response under a client's default limit of 4 MiB, even with the longest ids. */
  private static final int RESULTS_PER_RESPONSE = 2048;

  /** {@code ownsId} is false for an item that was refused before its id was recorded. */
  private record Decided(VerifyResult result, long bytes, boolean ownsId) {}

  /** The tag of all this stream's items, and the prefix of the client's own tags. */
  private final String everything = STREAMS.incrementAndGet() + ":";

  @SuppressWarnings("UnnecessaryLambda") // The account knows this stream by this object.
  private final Runnable forceAll = () -> shared.verifier.forceTag(everything);

  private final Map<String, CompletableFuture<Verified>> unanswered = new HashMap<>();

  // Filled by the queue's threads.
  private final Queue<Decided> decided = new ConcurrentLinkedQueue<>();
  private final AtomicBoolean flushDue = new AtomicBoolean();

  VerifyStreamCall(
      SharedState shared, ServerCall<byte[], VerifyStreamResponse> call, Metadata headers) {
    super(shared, call, headers, VerifyStreamRequest.parser());
  }

  @Override
  MemoryBudget.Cost cost(VerifyStreamRequest request) {
    return VerifyCall.cost(request.getItemsList());
  }

  @Override
  void accept(VerifyStreamRequest request, Caller caller, MemoryBudget.Cost cost) {
    account().deferring.add(forceAll);
    VerifyQueue queue = shared.verifier.forPeer(account().peer);
    List<CompletableFuture<Verified>> forced = new ArrayList<>();
    for (VerifyItem item : request.getItemsList()) {
      try {
        CompletableFuture<Verified> verdict =
            submit(item, item.getStrict() ? queue.strict() : queue);
        watch(item.getId(), request.getDetails(), VerifyCall.bytes(item), verdict);
        if (item.getForce()) {
          forced.add(verdict);
        }
      } catch (ItemException e) {
        decided.add(
            new Decided(
                ResultEncoder.verified(item.getId(), false, null, e),
                VerifyCall.bytes(item),
                false));
      }
    }
    request.getForceIdsList().stream()
        .map(unanswered::get)
        .filter(Objects::nonNull)
        .forEach(forced::add);
    forced.stream().filter(verdict -> !verdict.isDone()).forEach(shared.verifier::force);
    for (String tag : request.getForceTagsList()) {
      if (tag.length() <= Wire.MAX_NAME_CHARS) {
        shared.verifier.forceTag(scope(tag));
      }
    }
    if (request.getForceAll()) {
      forceAll.run();
    }
  }

  private CompletableFuture<Verified> submit(VerifyItem item, VerifyQueue queue)
      throws ItemException {
    if (ItemDecoder.name("an id", item.getId()).isEmpty()) {
      throw ItemException.invalid("an item on a stream needs an id");
    }
    if (unanswered.containsKey(item.getId())) {
      throw ItemException.invalid("an earlier item has this id, and will get a result of its own");
    }
    if (item.getTagsCount() > Wire.MAX_TAGS) {
      throw ItemException.invalid("an item has at most " + Wire.MAX_TAGS + " tags");
    }
    String[] tags = new String[item.getTagsCount() + 1];
    tags[0] = everything;
    for (int i = 1; i < tags.length; i++) {
      tags[i] = scope(ItemDecoder.name("a tag", item.getTags(i - 1)));
    }
    return queue.submit(
        ItemDecoder.signer(item),
        ItemDecoder.message(item, shared.limits),
        item.getSignature().toByteArray(),
        tags);
  }

  private String scope(String tag) {
    return everything + ":" + tag;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback takes the failure.
  private void watch(String id, boolean details, long bytes, CompletableFuture<Verified> verdict) {
    unanswered.put(id, verdict);
    verdict.handle(
        (verified, failure) -> {
          decided.add(
              new Decided(ResultEncoder.verified(id, details, verified, failure), bytes, true));
          // Flush on another thread, so that one check's other verdicts join this response.
          if (!flushDue.get() && flushDue.compareAndSet(false, true)) {
            shared.executor.execute(() -> run(this::flushDecided));
          }
          return null;
        });
  }

  private void flushDecided() {
    flushDue.set(false);
    flush();
  }

  @Override
  void sendReady() {
    while (!decided.isEmpty() && canSend()) {
      VerifyStreamResponse.Builder response = VerifyStreamResponse.newBuilder();
      long bytes = 0;
      for (Decided next;
          response.getResultsCount() < RESULTS_PER_RESPONSE && (next = decided.poll()) != null; ) {
        response.addResults(next.result);
        bytes += next.bytes;
        if (next.ownsId) {
          unanswered.remove(next.result.getId());
        }
      }
      send(response.build(), new MemoryBudget.Cost(response.getResultsCount(), bytes));
    }
  }

  @Override
  boolean isAnswered() {
    return unanswered.isEmpty() && decided.isEmpty();
  }

  @Override
  void forceDeferred() {
    forceAll.run();
  }

  @Override
  void abandon() {
    account().deferring.remove(forceAll);
    unanswered.values().forEach(verdict -> verdict.cancel(false));
    unanswered.clear();
    decided.clear();
  }
}
