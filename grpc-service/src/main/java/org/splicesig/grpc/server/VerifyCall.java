package org.splicesig.grpc.server;

import io.grpc.Metadata;
import io.grpc.ServerCall;
import java.util.ArrayList;
import java.util.List;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.proto.v1.VerifyRequest;
import org.splicesig.proto.v1.VerifyResponse;
import org.splicesig.verify.VerifyQueue;

/** The unary Verify: one backlog, forced at once. */
final class VerifyCall extends OrderedCall<VerifyRequest, VerifyResponse> {
  private static final class Verdicts extends RequestResults<VerifyResponse> {
    final List<ItemVerdict> all = new ArrayList<>();

    Verdicts(MemoryBudget.Cost cost) {
      super(cost);
    }

    @Override
    VerifyResponse response() {
      VerifyResponse.Builder response = VerifyResponse.newBuilder();
      all.forEach(verdict -> response.addResults(verdict.result()));
      return response.build();
    }
  }

  VerifyCall(SharedState shared, ServerCall<byte[], VerifyResponse> call, Metadata headers) {
    super(shared, call, headers, RequestParser.decoder(VerifyRequest.parser()));
  }

  @Override
  MemoryBudget.Cost cost(VerifyRequest request) {
    return VerifyFrame.cost(request.getItemsList());
  }

  @Override
  RequestResults<VerifyResponse> submit(
      VerifyRequest request, Caller caller, MemoryBudget.Cost cost) {
    VerifyQueue queue = shared.verifier.forPeer(account().peer);
    boolean strict = request.getItemsList().stream().anyMatch(VerifyItem::getStrict);
    VerifyFrame frame = new VerifyFrame(strict ? queue.strict() : queue, shared.limits);
    Verdicts verdicts = new Verdicts(cost);
    for (VerifyItem item : request.getItemsList()) {
      ItemVerdict verdict = new ItemVerdict(item, request.getDetails());
      verdicts.all.add(verdict);
      try {
        ItemDecoder.name("an id", item.getId());
        frame.add(item, verdict);
      } catch (ItemException e) {
        verdict.refuse(e);
      }
    }
    frame.submit(true);
    for (ItemVerdict verdict : verdicts.all) {
      verdicts.expect(verdict.future());
      if (verdict.ofList != null) {
        verdict.force(queue);
      }
    }
    return verdicts;
  }
}
