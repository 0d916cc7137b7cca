package org.splicesig.internal.sign;

import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.SignException;
import org.splicesig.internal.Cancellation;
import org.splicesig.internal.Limit;

/**
 * A queued message, which is its own future so as to cost one allocation. If its caller completes
 * it, as by cancelling or with {@code orTimeout}, it leaves the queue at once.
 */
final class SignRequest extends CompletableFuture<byte[]> {
  /** A salt, two tree nodes and its slots in a batch. */
  static final int BATCH_BYTES = 96;

  /** Those, this object and its message. */
  private static final int BASE_BYTES = BATCH_BYTES + 120;

  private final SignEngine engine;
  final Message message;
  final @Nullable String stream;
  final int bytes;

  // Under the queue's lock: where it is while it can be withdrawn, and whose array that is.
  @Nullable SignRequest @Nullable [] array;
  int slot;
  @Nullable Batch batch;

  SignRequest(SignEngine engine, Message message, @Nullable String stream) {
    this.engine = engine;
    this.message = message;
    this.stream = stream;
    bytes = BASE_BYTES + message.context().length + (stream == null ? 0 : Limit.bytesOf(stream));
  }

  void placeIn(@Nullable SignRequest[] holder, int index) {
    holder[index] = this;
    array = holder;
    slot = index;
  }

  void succeed(byte[] signature) {
    super.complete(signature);
  }

  void fail(SignException failure) {
    super.completeExceptionally(failure);
  }

  @Override
  public boolean cancel(boolean mayInterruptIfRunning) {
    return (!isDone() && completeExceptionally(new Cancellation())) || isCancelled();
  }

  @Override
  public boolean completeExceptionally(Throwable failure) {
    Objects.requireNonNull(failure);
    return withdrawAnd(() -> super.completeExceptionally(failure));
  }

  @Override
  public boolean complete(byte[] value) {
    return withdrawAnd(() -> super.complete(value));
  }

  /** Withdraws first, so that a callback which tries again finds the room free. */
  private boolean withdrawAnd(BooleanSupplier complete) {
    boolean withdrawn = engine.withdraw(this);
    boolean completed = complete.getAsBoolean();
    if (completed && !withdrawn) {
      engine.withdraw(this); // Its batch was being built, and may since have gone to the sealer.
    }
    return completed;
  }
}
