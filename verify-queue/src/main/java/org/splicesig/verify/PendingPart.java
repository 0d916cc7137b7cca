package org.splicesig.verify;

import java.time.Instant;
import org.jspecify.annotations.Nullable;
import org.splicesig.MessageRange;
import org.splicesig.VerificationException;
import org.splicesig.Verified;
import org.splicesig.internal.bundle.PartClaim;
import org.splicesig.keys.KeyId;

/**
 * One part of a waiting bundle. It waits on its head as a message does, but nobody sees its future.
 * Guarded by the queue's lock.
 */
final class PendingPart extends PendingVerdict {
  /** Its heap size, with its range, key id, time and verdict. */
  static final int BYTES = 240;

  final PendingBundle bundle;
  final int index;
  final MessageRange range;
  final KeyId keyId;
  final Instant signedAt;

  // Once it has a verdict, one of these is set.
  @Nullable Verified verified;
  @Nullable VerificationException failure;

  PendingPart(PendingBundle bundle, int index, PartClaim claim) {
    super(bundle.engine);
    this.bundle = bundle;
    this.index = index;
    range = claim.range();
    keyId = claim.claim().entry().keyId();
    signedAt = claim.claim().entry().time();
  }

  @Override
  int messages() {
    return bundle.countedPart == this ? bundle.messages : 0;
  }

  @Override
  long bytes() {
    return bundle.countedPart == this ? bundle.bytes : 0;
  }

  void record(@Nullable Verified good, @Nullable VerificationException bad) {
    verified = good;
    failure = bad;
    if (bad != null) {
      bundle.needed = Math.min(bundle.needed, index + 1);
    }
  }
}
