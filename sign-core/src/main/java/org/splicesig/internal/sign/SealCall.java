package org.splicesig.internal.sign;

import java.time.Duration;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignException;
import org.splicesig.SignException.Reason;
import org.splicesig.TimeSource;
import org.splicesig.internal.ForeignCalls;
import org.splicesig.internal.Format;

/** One request to a sealer, and the judgment of its answer. */
final class SealCall {
  final Batch batch;
  private final Sealing sealing;
  private final TimeSource time;
  private final long timeoutNanos;
  private Runnable giveUp = () -> {};

  private volatile long deadline;
  private byte @Nullable [] seal;
  private @Nullable Throwable failure;

  /** Publishes the two fields above. Never set by a late answer. */
  private volatile boolean answered;

  SealCall(Batch batch, TimeSource time, long timeoutNanos) {
    this.batch = batch;
    this.sealing = batch.heads.sealing;
    this.time = time;
    this.timeoutNanos = timeoutNanos;
    deadline = time.nanoTime() + timeoutNanos;
  }

  /** Asks for the seal. An answer from outside the process also runs {@code onAnswer}. */
  void start(ForeignCalls calls, Runnable onAnswer) {
    Supplier<CompletionStage<byte[]>> call =
        () -> sealing.sealer.seal(Format.sealedData(batch.head));
    if (sealing.local) {
      ForeignCalls.call(call, this::answer);
      return;
    }
    deadline = time.nanoTime() + timeoutNanos;
    giveUp =
        calls.start(
            call,
            (value, thrown) -> {
              if (time.nanoTime() - deadline < 0) {
                answer(value, thrown);
                onAnswer.run();
              }
            });
  }

  private void answer(byte @Nullable [] value, @Nullable Throwable thrown) {
    seal = value == null ? null : value.clone(); // The sealer may reuse its buffer.
    failure = thrown;
    answered = true;
  }

  /** Returns how long until {@link #result} can be taken: zero or less for now. */
  long nanosUntilDue(long now) {
    return answered ? 0 : deadline - now;
  }

  /** Returns the seal, if it came in time and is good. */
  byte[] result() throws SignException {
    if (!answered) {
      giveUp.run();
      throw new SignException(
          Reason.SEAL_TIMED_OUT,
          "the sealer did not answer in " + Duration.ofNanos(timeoutNanos).toMillis() + " ms",
          null);
    }
    byte[] given = seal;
    if (failure != null) {
      throw new SignException(Reason.SEAL_FAILED, "the sealer failed: " + failure, failure);
    }
    if (given == null || given.length == 0 || given.length > Format.MAX_SEAL_BYTES) {
      throw new SignException(Reason.SEAL_FAILED, "the sealer gave no seal, or one too long", null);
    }
    if (!sealing.local && !verifies(given)) {
      throw new SignException(
          Reason.SEAL_FAILED,
          "the sealer's seal does not verify with its "
              + sealing.key
              + "; check its key, its algorithm and the seal's encoding",
          null);
    }
    return given;
  }

  private boolean verifies(byte[] given) throws SignException {
    try {
      return sealing.key.verifySeal(Format.sealedData(batch.head), given.clone());
    } catch (Throwable e) {
      throw new SignException(Reason.SEAL_FAILED, "the seal could not be checked: " + e, e);
    }
  }
}
