package org.splicesig.grpc.server;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.splicesig.Verified;
import org.splicesig.proto.v1.VerifyItem;
import org.splicesig.verify.SignedMessage;
import org.splicesig.verify.VerifyQueue;

/**
 * Items of one request that go to the verifying queue under the same tags. A list is submitted as
 * it is added, and the single messages all at once at the end.
 */
final class VerifyFrame {
  private final VerifyQueue queue;
  private final ServiceSettings.Limits limits;
  private final String[] tags;
  private final List<SignedMessage> messages = new ArrayList<>();
  private final List<ItemVerdict> verdicts = new ArrayList<>();

  VerifyFrame(VerifyQueue queue, ServiceSettings.Limits limits, String... tags) {
    this.queue = queue;
    this.limits = limits;
    this.tags = tags;
  }

  static MemoryBudget.Cost cost(List<VerifyItem> items) {
    MemoryBudget.Cost cost = MemoryBudget.Cost.NONE;
    for (VerifyItem item : items) {
      cost = cost.plus(ItemVerdict.cost(item));
    }
    return cost;
  }

  void add(VerifyItem item, ItemVerdict verdict) throws ItemException {
    String signer = ItemDecoder.signer(item);
    if (item.hasList()) {
      verdict.ofList =
          queue.submitBundle(
              signer,
              ItemDecoder.list(item.getList(), ItemDecoder.context(item), limits),
              ItemDecoder.proof(item),
              tags);
    } else {
      messages.add(
          SignedMessage.of(signer, ItemDecoder.message(item, limits), ItemDecoder.proof(item)));
      verdicts.add(verdict);
    }
  }

  /** Submits the single messages, which may be forced only if there are no tags. */
  void submit(boolean force) {
    if (messages.isEmpty()) {
      return;
    }
    List<CompletableFuture<Verified>> futures =
        force ? queue.verifyAll(messages) : queue.submitAll(messages, tags);
    for (int i = 0; i < futures.size(); i++) {
      verdicts.get(i).ofMessage = futures.get(i);
    }
  }
}
