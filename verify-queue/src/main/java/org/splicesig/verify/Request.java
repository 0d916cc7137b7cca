package org.splicesig.verify;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.splicesig.VerificationException;
import org.splicesig.Verified;

/** A waiting message. Its hashes are already checked, so its future is all that is left of it. */
final class Request extends CompletableFuture<Verified> {
  static final int BYTES = 48;

  final Engine engine;

  /** Null once withdrawn or delivered. Read under the queue's lock. */
  @Nullable Waiting head;

  Request(Engine engine, Waiting head) {
    this.engine = engine;
    this.head = head;
  }

  void accept(Verified verified) {
    head = null;
    super.complete(verified);
  }

  void fail(VerificationException failure) {
    head = null;
    super.completeExceptionally(failure);
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    boolean cancelled = super.cancel(mayInterruptIfRunning);
    engine.withdraw(this);
    return cancelled;
  }

  /** This is how {@code orTimeout} ends a future. */
  @Override
  public boolean completeExceptionally(Throwable failure) {
    boolean changed = super.completeExceptionally(failure);
    engine.withdraw(this);
    return changed;
  }
}
