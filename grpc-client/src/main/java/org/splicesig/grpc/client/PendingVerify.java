package org.splicesig.grpc.client;

import java.util.List;
import org.splicesig.Message;
import org.splicesig.Verified;

/** A message to verify, whose hashes have passed. */
final class PendingVerify extends PendingItem<Verified> {
  private static final byte[] NONE = {};

  final RemoteVerifier owner;
  byte[] signature;

  /** The result to report if the server accepts the seal. */
  final Verified claim;

  // Under the lock.
  boolean deferred;
  List<ClientTagIndex.Cohort> cohorts = List.of();

  /** The item's id on the stream that last carried it. Used only by the client's thread. */
  String id = "";

  PendingVerify(
      RemoteVerifier owner,
      Message message,
      byte[] signature,
      Verified claim,
      int routeByte,
      int tagBytes) {
    super(message, routeByte, signature.length + 3 * claim.signer().length() + tagBytes);
    this.owner = owner;
    this.signature = signature;
    this.claim = claim;
  }

  @Override
  void markDecided() {
    super.markDecided();
    signature = NONE;
  }

  @Override
  Exception failure(RpcFailure fault) {
    return fault.undecided();
  }
}
