package org.splicesig.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.splicesig.Bundle;
import org.splicesig.MessageList;
import org.splicesig.MessageRange;
import org.splicesig.RejectedException;
import org.splicesig.Verified;
import org.splicesig.VerifiedBundle;

/**
 * Verifies a bundle by way of a verifier that knows only single messages. Once a part's hashes are
 * checked, the verdict on any one of its signatures is the verdict on all of them.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The callbacks pass every failure on.
final class PartByPart {
  private final List<MessageRange> ranges;
  private final List<CompletableFuture<Verified>> verdicts;
  private final CompletableFuture<VerifiedBundle> whole = new CompletableFuture<>();

  /** Used by one thread at a time, since only one verdict has a callback at a time. */
  private final List<VerifiedBundle.Part> accepted = new ArrayList<>();

  private PartByPart(List<MessageRange> ranges, List<CompletableFuture<Verified>> verdicts) {
    this.ranges = ranges;
    this.verdicts = verdicts;
  }

  static CompletableFuture<VerifiedBundle> verify(
      Verifier verifier, String signer, MessageList messages, byte[] bytes, String[] tags) {
    List<MessageRange> ranges;
    List<byte[]> signatures;
    try {
      Bundle bundle = Bundle.parse(bytes);
      signatures = bundle.signatures(messages);
      ranges = bundle.parts().stream().map(Bundle.Part::range).toList();
    } catch (RejectedException e) {
      MessageRange all = new MessageRange(0, messages.size());
      return CompletableFuture.failedFuture(
          e.range().isPresent() ? e : new RejectedException(e, all));
    }
    // Submit them all before forcing any, so that later parts can vouch for earlier ones.
    List<CompletableFuture<Verified>> verdicts = new ArrayList<>();
    for (MessageRange range : ranges) {
      int first = range.from();
      verdicts.add(verifier.submit(signer, messages.get(first), signatures.get(first), tags));
    }
    verdicts.forEach(verifier::force);
    PartByPart parts = new PartByPart(ranges, verdicts);
    parts.whole.whenComplete((value, failure) -> verdicts.forEach(each -> each.cancel(false)));
    parts.collect();
    return parts.whole;
  }

  /** Takes the verdicts in order, since the earliest failing part need not be the first to fail. */
  private void collect() {
    while (accepted.size() < ranges.size()) {
      MessageRange range = ranges.get(accepted.size());
      CompletableFuture<Verified> verdict = verdicts.get(accepted.size());
      if (!verdict.isDone()) {
        verdict.whenComplete((value, failure) -> collect());
        return;
      }
      try {
        accepted.add(new VerifiedBundle.Part(range, verdict.join()));
      } catch (CompletionException | CancellationException e) {
        Throwable cause = Objects.requireNonNullElse(e.getCause(), e);
        whole.completeExceptionally(
            cause instanceof RejectedException rejected
                ? new RejectedException(rejected, range)
                : cause);
        return;
      }
    }
    whole.complete(new VerifiedBundle(accepted));
  }
}
