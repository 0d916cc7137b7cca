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
 * A queued message and its future, in one object to save an allocation. If the caller completes the
 * future, as {@code cancel} and {@code orTimeout} do, the request is withdrawn from the queue.
 */
final class SignRequest extends CompletableFuture<byte[]> {
  /** The memory that a request takes in a batch: a salt, two tree nodes and its array slots. */
  static final int BATCH_BYTES = 96;

  /** Adds the memory of this object and its {@link Message}. */
  private static final int BASE_BYTES = BATCH_BYTES + 120;

  private final SignEngine engine;
  final Message message;
  final @Nullable String stream;
  final int bytes;

  // Guarded by the queue's lock. While the request can be withdrawn, it is at array[slot], and
  // batch owns that array. The batch is null until the request awaits a remote seal.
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

  /** Withdraws before completing, so that a callback which resubmits finds room in the queue. */
  private boolean withdrawAnd(BooleanSupplier complete) {
    boolean withdrawn = engine.withdraw(this);
    boolean completed = complete.getAsBoolean();
    if (completed && !withdrawn) {
      engine.withdraw(this); // Its batch was being built, but may allow withdrawals by now.
    }
    return completed;
  }
}
