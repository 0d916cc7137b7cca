package org.splicesig.grpc.server;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.splicesig.Verified;
import org.splicesig.proto.v1.ItemError;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyRequest;
import org.splicesig.proto.v1.VerifyResponse;
import org.splicesig.proto.v1.VerifyResult;
import org.splicesig.verify.SignedMessage;
import org.splicesig.verify.VerifyQueue;

/** The unary Verify: one backlog, forced at once. */
final class VerifyCall extends OrderedCall<VerifyRequest, VerifyResult, VerifyResponse> {
  /** Covers an item and its result, assuming that it shares its head with no other item. */
  private static final int ITEM_BYTES = 1400;

  private static final int TAG_BYTES = 520;

  VerifyCall(SharedState shared, ServerCall<byte[], VerifyResponse> call, Metadata headers) {
    super(shared, call, headers, VerifyRequest.parser());
  }

  /** Returns the most that the verifying queue and the call will hold for an item. */
  static long bytes(VerifyItem item) {
    long bytes = ITEM_BYTES + item.getSignature().size() + 2L * item.getId().length();
    for (String tag : item.getTagsList()) {
      bytes += TAG_BYTES + 2L * tag.length();
    }
    return bytes;
  }

  static MemoryBudget.Cost cost(List<VerifyItem> items) {
    return new MemoryBudget.Cost(items.size(), items.stream().mapToLong(VerifyCall::bytes).sum());
  }

  @Override
  MemoryBudget.Cost cost(VerifyRequest request) {
    return cost(request.getItemsList());
  }

  @Override
  RequestResults<Verified, VerifyResult> submit(
      VerifyRequest request, Caller caller, MemoryBudget.Cost cost) {
    List<SignedMessage> backlog = new ArrayList<>();
    ItemException[] refusals = new ItemException[request.getItemsCount()];
    boolean strict = false;
    for (int i = 0; i < refusals.length; i++) {
      VerifyItem item = request.getItems(i);
      strict |= item.getStrict();
      try {
        ItemDecoder.name("an id", item.getId());
        backlog.add(
            SignedMessage.of(
                ItemDecoder.signer(item),
                ItemDecoder.message(item, shared.limits),
                item.getSignature().toByteArray()));
      } catch (ItemException e) {
        refusals[i] = e;
      }
    }
    boolean details = request.getDetails();
    RequestResults<Verified, VerifyResult> answer =
        new RequestResults<>(
            cost,
            (id, verified, failure) -> ResultEncoder.verified(id, details, verified, failure));
    VerifyQueue queue = shared.verifier.forPeer(account().peer);
    Iterator<CompletableFuture<Verified>> verdicts =
        (strict ? queue.strict() : queue).verifyAll(backlog).iterator();
    for (int i = 0; i < refusals.length; i++) {
      answer.add(
          request.getItems(i).getId(),
          refusals[i] == null ? verdicts.next() : CompletableFuture.failedFuture(refusals[i]));
    }
    return answer;
  }

  @Override
  VerifyResponse response(List<VerifyResult> results) {
    return VerifyResponse.newBuilder().addAllResults(results).build();
  }

  @Override
  ItemError error(VerifyResult result) {
    return result.getError();
  }
}
