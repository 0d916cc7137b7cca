package org.splicesig.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.splicesig.Bundle;
import org.splicesig.MessageList;
import org.splicesig.MessageRange;
import org.splicesig.RejectedException;
import org.splicesig.Verified;
import org.splicesig.VerifiedBundle;
import org.splicesig.internal.Futures;

/**
 * Verifies a bundle by way of a verifier that knows only single messages. Once a part's hashes are
 * checked, the verdict on any one of its signatures is the verdict on all of them.
 */
final class PartByPart {
  private PartByPart() {}

  @SuppressWarnings("FutureReturnValueIgnored") // Cancelling cannot fail.
  static CompletableFuture<VerifiedBundle> verify(
      Verifier verifier, String signer, MessageList messages, byte[] bytes, String[] tags) {
    List<MessageRange> ranges;
    List<byte[]> signatures;
    try {
      Bundle bundle = Bundle.parse(bytes);
      signatures = bundle.signatures(messages);
      ranges = bundle.parts().stream().map(Bundle.Part::range).toList();
    } catch (RejectedException e) {
      return CompletableFuture.failedFuture(
          e.range().isPresent()
              ? e
              : new RejectedException(e, new MessageRange(0, messages.size())));
    }
    List<CompletableFuture<Verified>> verdicts = new ArrayList<>();
    for (MessageRange range : ranges) {
      int first = range.from();
      verdicts.add(verifier.submit(signer, messages.get(first), signatures.get(first), tags));
    }
    verdicts.forEach(verifier::force);
    // Wait for them all, since the earliest failing part need not be the first to fail.
    CompletableFuture<VerifiedBundle> whole =
        Futures.all(
            verdicts.stream().map(verdict -> verdict.handle((value, failure) -> true)).toList(),
            done -> combine(ranges, verdicts));
    whole.whenComplete((value, failure) -> verdicts.forEach(verdict -> verdict.cancel(false)));
    return whole;
  }

  private static VerifiedBundle combine(
      List<MessageRange> ranges, List<CompletableFuture<Verified>> verdicts) {
    List<VerifiedBundle.Part> parts = new ArrayList<>();
    for (MessageRange range : ranges) {
      try {
        parts.add(new VerifiedBundle.Part(range, verdicts.get(parts.size()).join()));
      } catch (CompletionException e) {
        throw e.getCause() instanceof RejectedException rejected
            ? new CompletionException(new RejectedException(rejected, range))
            : e;
      }
    }
    return new VerifiedBundle(parts);
  }
}
