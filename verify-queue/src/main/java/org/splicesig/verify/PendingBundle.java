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
final class PendingBundle extends CompletableFuture<VerifiedBundle> implements TagIndex.Tagged {
  /** Its heap size without its parts and tags, but with a failed part's exception. */
  static final int BYTES = 400;

  final VerifyEngine engine;
  final String signer;
  final int messages;
  private final IntrusiveList<TagIndex.TagLink> tagLinks = new IntrusiveList<>();

  /** The bytes counted for it, its parts and its tags, but not for their heads. */
  long bytes;

  /** Empty once it is decided or withdrawn. */
  List<PendingPart> parts = new ArrayList<>(1);

  /** How many leading parts can affect the verdict: all, or those up to the earliest failure. */
  int needed;

  /** No part before this one is waiting. */
  int firstWaiting;

  /** The part that counts as the whole bundle. It is null unless the bundle is waiting. */
  @Nullable PendingPart countedPart;

  boolean forced;

  // Once it is decided, one of these is set.
  @Nullable VerifiedBundle verified;
  @Nullable VerificationException failure;

  PendingBundle(VerifyEngine engine, String signer, List<PartClaim> claims) {
    this.engine = engine;
    this.signer = signer;
    needed = claims.size();
    messages = claims.get(needed - 1).range().to();
  }

  @Override
  public IntrusiveList<TagIndex.TagLink> tagLinks() {
    return tagLinks;
  }

  /** Completes it with its verdict. */
  void settle() {
    if (failure != null) {
      super.completeExceptionally(failure);
    } else {
      super.complete(verified);
    }
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    return (!isDone() && completeExceptionally(new Cancellation())) || isCancelled();
  }

  @Override
  public boolean completeExceptionally(Throwable cause) {
    return withdrawIf(super.completeExceptionally(cause));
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
