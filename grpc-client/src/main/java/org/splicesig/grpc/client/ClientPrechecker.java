package org.splicesig.grpc.client;

import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.Head;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.SignatureInfo;
import org.splicesig.Verified;
import org.splicesig.internal.Entry;
import org.splicesig.internal.HashChecker;

/**
 * Makes the checks that need no key, so that a mismatched message fails at once, as it does in an
 * embedded queue. It parses a head once for consecutive signatures of one batch. Not thread-safe.
 */
final class ClientPrechecker {
  /** The result to report if the server accepts the seal, and the byte that picks the route. */
  record Claim(Verified verified, int routeByte) {}

  private final HashChecker hashes = new HashChecker();
  private @Nullable Entry lastEntry;
  private @Nullable Claim last;

  @SuppressWarnings("ReferenceEquality") // The checker gives one object for a run of one head.
  Claim check(String signer, Message message, byte[] signature) throws RejectedException {
    Entry entry = hashes.check(Objects.requireNonNull(message, "message"), signature).entry();
    if (last == null || entry != lastEntry || !signer.equals(last.verified.signer())) {
      Head head = SignatureInfo.parse(signature).head();
      byte[] tree = head.history().map(Head.History::treeId).orElseGet(head::batchRoot);
      last =
          new Claim(new Verified(signer, head.keyId(), head.time()), Byte.toUnsignedInt(tree[0]));
      lastEntry = entry;
    }
    return last;
  }
}
