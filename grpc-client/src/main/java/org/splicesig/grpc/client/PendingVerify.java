package org.splicesig.grpc.client;

import java.util.List;
import org.splicesig.Message;
import org.splicesig.MessageRange;
import org.splicesig.Verified;
import org.splicesig.VerifiedBundle;

/**
 * A message or a list whose hashes have passed, so that only seals are in doubt.
 *
 * @param <V> its result
 */
abstract sealed class PendingVerify<V> extends PendingItem<V> {
  /** A message whose verdict is that of every other with the same claim. */
  @SuppressWarnings("ArrayRecordComponent") // It is never compared.
  record Proof(Message message, byte[] signature, ClientPrechecker.Claim claim) {
    /** The estimated memory of these objects, apart from the bytes that vary. */
    private static final int OWN_BYTES = 128;

    /** This is also an upper bound on its size in a frame. */
    long bytes() {
      return OWN_BYTES + signature.length + message.context().length + 3L * claim.signer().length();
    }
  }

  final RemoteVerifier owner;

  /** One for a message, and one for each part of a list's bundle. Empty once it is decided. */
  List<Proof> proofs;

  // Under the lock.
  boolean deferred;
  List<ClientTagIndex.Cohort> cohorts = List.of();

  /** The id under which it last went on a stream. Used only by the client's thread. */
  String id = "";

  private PendingVerify(RemoteVerifier owner, int messages, List<Proof> proofs, long bytes) {
    super(messages, proofs.get(0).claim.routeByte(), bytes);
    this.owner = owner;
    this.proofs = proofs;
  }

  /** Returns its outcome if the server accepts every proof. */
  abstract ItemOutcome<V> accepted(boolean sealChecked);

  @Override
  final int messagesToSend() {
    return Math.max(1, proofs.size());
  }

  @Override
  final void markDecided() {
    super.markDecided();
    proofs = List.of();
  }

  @Override
  final Exception failure(RpcFailure fault) {
    return fault.undecided();
  }

  static final class OfMessage extends PendingVerify<Verified> {
    private final ClientPrechecker.Claim claim;

    OfMessage(RemoteVerifier owner, Proof proof, int tagBytes) {
      super(owner, 1, List.of(proof), proof.bytes() + tagBytes);
      claim = proof.claim;
    }

    @Override
    ItemOutcome<Verified> accepted(boolean sealChecked) {
      return new ItemOutcome<>(this, claim.verified(sealChecked), null);
    }
  }

  static final class OfList extends PendingVerify<VerifiedBundle> {
    /** The messages of each part. */
    final List<MessageRange> ranges;

    OfList(RemoteVerifier owner, List<Proof> proofs, List<MessageRange> ranges, int tagBytes) {
      super(
          owner,
          ranges.get(ranges.size() - 1).to(),
          proofs,
          proofs.stream().mapToLong(Proof::bytes).sum() + tagBytes);
      this.ranges = ranges;
    }

    @Override
    ItemOutcome<VerifiedBundle> accepted(boolean sealChecked) {
      VerifiedBundle.Part[] parts = new VerifiedBundle.Part[proofs.size()];
      for (int i = 0; i < parts.length; i++) {
        parts[i] =
            new VerifiedBundle.Part(ranges.get(i), proofs.get(i).claim.verified(sealChecked));
      }
      return new ItemOutcome<>(this, new VerifiedBundle(List.of(parts)), null);
    }
  }
}
