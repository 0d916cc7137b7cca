package org.splicesig.verify;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.splicesig.VerificationException;
import org.splicesig.Verified;
import org.splicesig.internal.Cancellation;

/**
 * The future of a waiting message. The hashes are already checked, so the message is not kept. If
 * the caller completes the future, as by cancelling or {@code orTimeout}, it leaves the queue.
 */
sealed class PendingVerdict extends CompletableFuture<Verified> permits PendingPart {
  /** Its heap size, with its slot in its head's list and an array for a few tags. */
  private static final int BYTES = 72;

  static final TagIndex.TagLink[] UNTAGGED = {};

  final VerifyEngine engine;

  // Read under the queue's lock, and cleared once it is withdrawn or delivered.
  @Nullable CheckTicket ticket;
  VouchEdge.@Nullable Splices splices;
  TagIndex.TagLink[] tagLinks = UNTAGGED;

  /** Its index among its head's requests. */
  int slot;

  PendingVerdict(VerifyEngine engine) {
    this.engine = engine;
  }

  /** Returns how many messages it counts as. */
  int messages() {
    return 1;
  }

  long bytes() {
    return BYTES;
  }

  /** Returns its ticket, or null unless it is waiting on its head. */
  @Nullable CheckTicket waitingTicket() {
    CheckTicket held = ticket; // A delivery may clear the field meanwhile, without the lock.
    return held == null || held.head.settled ? null : held;
  }

  /** Clears the references into the graph, so that a caller's future does not keep it in memory. */
  void detach() {
    ticket = null;
    splices = null;
    tagLinks = UNTAGGED;
  }

  void accept(Verified verified) {
    detach();
    super.complete(verified);
  }

  void fail(VerificationException failure) {
    detach();
    super.completeExceptionally(failure);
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
  public boolean complete(Verified value) {
    return withdrawIf(super.complete(value));
  }

  /** Completing comes first, because withdrawing may end a force, which ends after its futures. */
  private boolean withdrawIf(boolean completed) {
    if (completed) {
      engine.withdraw(this);
    }
    return completed;
  }
}
