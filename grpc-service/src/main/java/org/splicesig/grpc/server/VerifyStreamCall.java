package org.splicesig.grpc.server;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import org.splicesig.grpc.wire.Wire;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyStreamRequest;
import org.splicesig.proto.v1.VerifyStreamResponse;
import org.splicesig.verify.VerifyQueue;

/** VerifyStream: items wait in the shared queue, under tags that only this stream can name. */
final class VerifyStreamCall extends Call<VerifyStreamRequest, VerifyStreamResponse> {
  private static final AtomicLong STREAMS = new AtomicLong();

  /** Keeps a response under a client's default limit of 4 MiB, even with the longest ids. */
  private static final int MESSAGES_PER_RESPONSE = 2048;

  /** The tag of all this stream's items, and the prefix of the client's own tags. */
  private final String everything = STREAMS.incrementAndGet() + ":";

  @SuppressWarnings("UnnecessaryLambda") // The account knows this stream by this object.
  private final Runnable forceAll = () -> shared.verifier.forceTag(everything);

  private final Map<String, ItemVerdict> unanswered = new HashMap<>();

  // Filled by the queue's threads.
  private final Queue<ItemVerdict> decided = new ConcurrentLinkedQueue<>();

  VerifyStreamCall(
      SharedState shared, ServerCall<byte[], VerifyStreamResponse> call, Metadata headers) {
    super(shared, call, headers, RequestParser.decoder(VerifyStreamRequest.parser()));
  }

  @Override
  MemoryBudget.Cost cost(VerifyStreamRequest request) {
    return VerifyFrame.cost(request.getItemsList());
  }

  @Override
  void accept(VerifyStreamRequest request, Caller caller, MemoryBudget.Cost cost) {
    account().deferring.add(forceAll);
    List<ItemVerdict> verdicts = submit(request.getItemsList(), request.getDetails());
    for (int i = 0; i < verdicts.size(); i++) {
      watch(verdicts.get(i));
      if (request.getItems(i).getForce()) {
        verdicts.get(i).force(shared.verifier);
      }
    }
    for (String id : request.getForceIdsList()) {
      ItemVerdict verdict = unanswered.get(id);
      if (verdict != null) {
        verdict.force(shared.verifier);
      }
    }
    for (String tag : request.getForceTagsList()) {
      if (tag.length() <= Wire.MAX_NAME_CHARS) {
        shared.verifier.forceTag(scope(tag));
      }
    }
    if (request.getForceAll()) {
      forceAll.run();
    }
  }

  /** Submits at once each run of items that are alike in their tags and strictness. */
  private List<ItemVerdict> submit(List<VerifyItem> items, boolean details) {
    List<ItemVerdict> verdicts = new ArrayList<>(items.size());
    VerifyFrame run = null;
    VerifyItem first = VerifyItem.getDefaultInstance();
    for (VerifyItem item : items) {
      ItemVerdict verdict = new ItemVerdict(item, details);
      verdicts.add(verdict);
      try {
        requireNewId(item);
        if (run == null
            || item.getStrict() != first.getStrict()
            || !item.getTagsList().equals(first.getTagsList())) {
          VerifyFrame next = runLike(item);
          if (run != null) {
            run.submit(false);
          }
          run = next;
          first = item;
        }
        run.add(item, verdict);
        unanswered.put(verdict.id, verdict);
      } catch (ItemException e) {
        verdict.refuse(e);
      }
    }
    if (run != null) {
      run.submit(false);
    }
    return verdicts;
  }

  private void requireNewId(VerifyItem item) throws ItemException {
    if (ItemDecoder.name("an id", item.getId()).isEmpty()) {
      throw ItemException.invalid("an item on a stream needs an id");
    }
    if (unanswered.containsKey(item.getId())) {
      throw ItemException.invalid("an earlier item has this id, and will get a result of its own");
    }
  }

  private VerifyFrame runLike(VerifyItem item) throws ItemException {
    if (item.getTagsCount() > Wire.MAX_TAGS) {
      throw ItemException.invalid("an item has at most " + Wire.MAX_TAGS + " tags");
    }
    String[] tags = new String[item.getTagsCount() + 1];
    tags[0] = everything;
    for (int i = 1; i < tags.length; i++) {
      tags[i] = scope(ItemDecoder.name("a tag", item.getTags(i - 1)));
    }
    VerifyQueue queue = shared.verifier.forPeer(account().peer);
    return new VerifyFrame(item.getStrict() ? queue.strict() : queue, shared.limits, tags);
  }

  private String scope(String tag) {
    return everything + ":" + tag;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The callback takes the failure.
  private void watch(ItemVerdict verdict) {
    if (verdict.future().isDone()) {
      decided.add(verdict);
      return;
    }
    verdict
        .future()
        .handle(
            (value, failure) -> {
              decided.add(verdict);
              flushSoon();
              return null;
            });
  }

  @Override
  void sendReady() {
    while (!decided.isEmpty() && canSend()) {
      VerifyStreamResponse.Builder response = VerifyStreamResponse.newBuilder();
      MemoryBudget.Cost cost = MemoryBudget.Cost.NONE;
      for (ItemVerdict next;
          cost.items() < MESSAGES_PER_RESPONSE && (next = decided.poll()) != null; ) {
        response.addResults(next.result());
        cost = cost.plus(next.cost);
        unanswered.remove(next.id, next); // A refused item may have another's id.
      }
      send(response.build(), cost);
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
    unanswered.values().forEach(ItemVerdict::cancel);
    unanswered.clear();
    decided.clear();
  }
}
