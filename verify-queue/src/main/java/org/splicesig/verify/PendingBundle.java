package org.splicesig.verify;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.splicesig.VerificationException;
import org.splicesig.VerifiedBundle;
import org.splicesig.internal.Cancellation;
import org.splicesig.internal.bundle.PartClaim;

/**
 * The future of a waiting bundle. If the caller completes it, all its parts leave the queue. Its
 * fields are guarded by the queue's lock.
 */
final class PendingBundle extends CompletableFuture<VerifiedBundle> {
  final VerifyEngine engine;
  final int messages;

  /** Empty once it is decided or withdrawn. */
  List<PendingPart> parts;

  /** How many leading parts can affect the verdict: all, or those up to the earliest failure. */
  int needed;

  /** Only the parts from {@code firstQueued} to {@code lastQueued} can still be queued. */
  int firstQueued;

  int lastQueued;

  PendingBundle(VerifyEngine engine, List<PartClaim> claims) {
    this.engine = engine;
    needed = claims.size();
    lastQueued = needed - 1;
    messages = claims.get(lastQueued).range().to();
    parts = new ArrayList<>(needed);
    for (PartClaim claim : claims) {
      parts.add(new PendingPart(this, parts.size(), claim.range()));
    }
  }

  /** Completes it with whichever of the two is not null. */
  void settle(@Nullable VerifiedBundle verified, @Nullable VerificationException failure) {
    if (verified != null) {
      super.complete(verified);
    } else {
      super.completeExceptionally(failure);
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    return (!isDone() && completeExceptionally(new Cancellation())) || isCancelled();
  }

  @Override
  public boolean completeExceptionally(Throwable failure) {
    return withdrawIf(super.completeExceptionally(failure));
  }

  @Override
  public boolean complete(VerifiedBundle value) {
    return withdrawIf(super.complete(value));
  }

  private boolean withdrawIf(boolean completed) {
    if (completed) {
      engine.withdraw(this);
    }
    return completed;
  }
}
