package org.splicesig.verify;

import org.jspecify.annotations.Nullable;
import org.splicesig.MessageRange;
import org.splicesig.VerificationException;
import org.splicesig.Verified;

/**
 * One part of a waiting bundle. It waits on its head as a message does, and counts as all the
 * messages of its range. Nobody sees its future. Guarded by the queue's lock.
 */
final class PendingPart extends PendingVerdict {
  /** Its heap size, with its range, its verdict and its share of the bundle. */
  static final int BYTES = 320;

  final PendingBundle bundle;
  final int index;
  final MessageRange range;

  /** Whether it is waiting on its head. */
  boolean queued;

  // Once it has a verdict, one of these is set.
  @Nullable Verified verified;
  @Nullable VerificationException failure;

  PendingPart(PendingBundle bundle, int index, MessageRange range) {
    super(bundle.engine);
    this.bundle = bundle;
    this.index = index;
    this.range = range;
  }

  @Override
  int messages() {
    return range.size();
  }

  @Override
  int bytes() {
    return BYTES;
  }

  void record(@Nullable Verified good, @Nullable VerificationException bad) {
    verified = good;
    failure = bad;
    if (bad != null) {
      bundle.needed = Math.min(bundle.needed, index + 1);
    }
  }
}
