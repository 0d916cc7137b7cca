package org.splicesig.grpc.client;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.Head;
import org.splicesig.Message;
import org.splicesig.RejectedException;
import org.splicesig.SignatureInfo;
import org.splicesig.Verified;
import org.splicesig.internal.EntryId;
import org.splicesig.internal.HashChecker;

/**
 * Makes the checks that need no key, so that a mismatched message fails at once, as it does in an
 * embedded queue. It parses a head once for consecutive signatures of one batch. Not thread-safe.
 */
final class ClientPrechecker {
  /**
   * All that is left for the server to decide. Messages with equal claims have the same verdict,
   * and vouch for the same heads.
   *
   * @param entry the hash of the head and its seal
   * @param routeByte picks the route
   */
  record Claim(Verified vouched, EntryId entry, List<EntryId> spliced, int routeByte) {
    String signer() {
      return vouched.signer();
    }

    /** Returns the result to report if the server accepts it. */
    Verified verified(boolean sealChecked) {
      return sealChecked
          ? new Verified(signer(), vouched.keyId(), vouched.signedAt(), true)
          : vouched;
    }
  }

  private final HashChecker hashes = new HashChecker();
  private HashChecker.@Nullable Claim lastHashed;
  private @Nullable Claim last;

  @SuppressWarnings("ReferenceEquality") // The checker repeats an object while nothing changes.
  Claim check(String signer, Message message, byte[] signature) throws RejectedException {
    HashChecker.Claim hashed = hashes.check(Objects.requireNonNull(message, "message"), signature);
    if (last == null || hashed != lastHashed || !signer.equals(last.signer())) {
      Head head = SignatureInfo.parse(signature).head();
      byte[] tree = head.history().map(Head.History::treeId).orElseGet(head::batchRoot);
      last =
          new Claim(
              new Verified(signer, head.keyId(), head.time()),
              hashed.entry().id(),
              hashed.spliced(),
              Byte.toUnsignedInt(tree[0]));
      lastHashed = hashed;
    }
    return last;
  }
}
