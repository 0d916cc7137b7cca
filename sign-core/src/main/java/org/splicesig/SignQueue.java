package org.splicesig;

import java.time.Duration;
import java.time.Instant;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.splicesig.internal.Format;
import org.splicesig.internal.Limit;
import org.splicesig.internal.Require;
import org.splicesig.internal.TableMemory;
import org.splicesig.internal.sign.SignEngine;
import org.splicesig.internal.sign.SignSettings;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.TrustedKey;

/**
 * Signs messages in batches, with one public-key operation for each batch. Thread-safe.
 *
 * <p>An idle queue signs at once, and a batch is whatever arrived while the last was being made, so
 * batches grow with the load. The queue keeps no message body and stores nothing: after a restart,
 * all that it signed stays valid.
 *
 * <p>By default, futures complete on the queue's one thread, a daemon, so a callback must not block
 * or wait for another of its futures. With a local key they complete in the order of submission.
 * Cancelling a future gives back its room at once.
 */
public final class SignQueue implements Signer {
  private final SignEngine engine;

  private SignQueue(SignEngine engine) {
    this.engine = engine;
  }

  /** Starts a queue with the default settings. */
  public static SignQueue create(Sealer sealer) {
    return builder(sealer).build();
  }

  /** Returns a builder for a queue that seals with {@code sealer}, such as a {@code SigningKey}. */
  public static Builder builder(Sealer sealer) {
    return new Builder(Objects.requireNonNull(sealer, "sealer"));
  }

  @Override
  public CompletableFuture<byte[]> sign(Message message) {
    return engine.submit(message, null);
  }

  @Override
  public CompletableFuture<byte[]> sign(Message message, String stream) {
    return engine.submit(message, Require.name("a stream's name", stream));
  }

  /**
   * Changes keys. Every batch begun after this returns, of messages already queued too, is sealed
   * by {@code sealer} in a new epoch. Seals in flight finish under the old key. Settings left at
   * their defaults follow the new sealer.
   *
   * @return a time after that of every signature by the old key, and so a safe {@code notAfter}
   * @throws IllegalArgumentException if a default that the sealer gives is out of range
   */
  public Instant rotate(Sealer sealer) {
    return engine.rotate(Objects.requireNonNull(sealer, "sealer"));
  }

  /**
   * Steps a {@linkplain Builder#stepped stepped} queue: settles the seals that have come back,
   * begins at most one batch, and completes futures.
   *
   * @return whether there was anything to do
   * @throws IllegalStateException if the queue has a thread of its own
   */
  public boolean process() {
    return engine.runner().process();
  }

  /**
   * Returns how long until {@link #process} has work, if nothing is submitted and no seal comes
   * back meanwhile; empty if never.
   */
  public Optional<Duration> nextStepIn() {
    return engine.runner().nextStepIn();
  }

  /** Returns the queue's counts. They include every future that it has completed. */
  public SignStats stats() {
    return engine.stats();
  }

  /** Returns whether the queue refuses messages, because it was closed or its thread has failed. */
  public boolean isClosed() {
    return engine.runner().isClosing();
  }

  /** Closes with a timeout of 30 seconds. */
  @Override
  public void close() {
    close(Duration.ofSeconds(30));
  }

  /**
   * Stops accepting messages, and signs those accepted without lingering. Whatever is unsigned
   * after the timeout, in real time, or on an interrupt fails as closed. A stepped queue is stepped
   * by this call. From a callback, it begins closing and does not wait.
   *
   * @throws IllegalArgumentException if the timeout is negative
   */
  public void close(Duration timeout) {
    engine.runner().close(Require.nanos("timeout", timeout));
  }

  /**
   * A queue's settings. Not thread-safe. A value out of range throws {@link
   * IllegalArgumentException} when it is set.
   */
  public static final class Builder {
    private final Sealer sealer;
    private final SignSettings settings = new SignSettings();

    private Builder(Sealer sealer) {
      this.sealer = sealer;
    }

    /** Sets the mode. The default is spliced. */
    public Builder mode(SignMode mode) {
      settings.mode = Objects.requireNonNull(mode, "mode");
      return this;
    }

    /**
     * Sets the largest batch, up to 2^20. Each doubling adds 32 bytes to a signature. The default
     * is 8,192 for a local key without a cap on seals, and otherwise 65,536.
     */
    public Builder maxBatch(int messages) {
      settings.maxBatch = Require.inRange("maxBatch", messages, 1, Format.MAX_BATCH);
      return this;
    }

    /** Sets how long a batch that is not full waits for more messages. The default is none. */
    public Builder linger(Duration linger) {
      settings.lingerNanos = Require.nanos("linger", linger);
      return this;
    }

    /**
     * Spaces seals evenly, at no more than this rate, which may be infinite. The default is the
     * {@linkplain Sealer#sealsPerSecond sealer's}: none for a local key, and 20 for an HSM or KMS.
     */
    public Builder sealsPerSecond(double rate) {
      settings.sealsPerSecond = SignSettings.checkRate(rate);
      return this;
    }

    /**
     * Sets how many seals may be awaited at once, up to 16. More hide a slow sealer's latency, and
     * each may cost a receiver one more check. The default is 4; a local key never awaits any.
     */
    public Builder sealsInFlight(int seals) {
      settings.sealsInFlight = Require.inRange("sealsInFlight", seals, 1, Format.MAX_SPLICES);
      return this;
    }

    /** Sets how long any sealer but a local key may take. The default is 10 seconds. */
    public Builder sealTimeout(Duration timeout) {
      settings.sealTimeoutNanos = Require.positiveNanos("sealTimeout", timeout);
      return this;
    }

    /**
     * Sets how many batches share a history, up to 2^20. A history takes 64 bytes a batch. The
     * default is the {@linkplain Sealer#epochLength sealer's}, usually 65,536.
     */
    public Builder epochLength(int batches) {
      settings.epochLength = SignSettings.checkEpochLength(batches);
      return this;
    }

    /** Limits the messages accepted and not yet answered. The default is 131,072 and 64 MiB. */
    public Builder capacity(int messages, long bytes) {
      settings.capacity = Limit.of("capacity", messages, bytes);
      return this;
    }

    /**
     * Limits the streams remembered; forgetting the least recent costs its receiver one more check.
     * The default is 65,536 and 16 MiB.
     */
    public Builder streams(int streams, long bytes) {
      settings.streams = Limit.of("streams", streams, bytes);
      return this;
    }

    /**
     * Releases only signatures that a verifier with these terms would accept. A batch fails as
     * {@code SEAL_FAILED} if its key is absent or revoked, before or after sealing, or if its time
     * is outside the key's period. By default every batch is released.
     *
     * @param terms such as {@code id -> store.find("a.example", id)}; runs on the queue's thread
     *     and must not block
     */
    public Builder terms(Function<KeyId, Optional<TrustedKey>> terms) {
      settings.terms = Objects.requireNonNull(terms, "terms");
      return this;
    }

    /**
     * Makes the queue's streams and history share one bound, a sixteenth of the heap, with those of
     * every other queue that is built so. Past it the largest is forgotten, which costs each of its
     * receivers one more check. Use it when a process has many keys.
     */
    public Builder sharedTables() {
      settings.tables = TableMemory.PROCESS;
      return this;
    }

    /** Sets what happens at capacity. The default is to block. */
    public Builder whenFull(WhenFull whenFull) {
      settings.runner.whenFull = Objects.requireNonNull(whenFull, "whenFull");
      return this;
    }

    /**
     * Sets where signatures are assembled and futures completed, as one task a batch. If the
     * executor refuses a task, the queue runs it itself.
     */
    public Builder executor(Executor executor) {
      settings.runner.executor = Objects.requireNonNull(executor, "executor");
      return this;
    }

    /** Sets the clocks. The default is the system's. */
    public Builder timeSource(TimeSource time) {
      settings.runner.time = Objects.requireNonNull(time, "time");
      return this;
    }

    /** Gives the queue no thread: it works only within {@link #process} and {@link #close}. */
    public Builder stepped() {
      settings.runner.threads = 0;
      return this;
    }

    /**
     * Starts the queue.
     *
     * @throws IllegalArgumentException if simple mode is given a largest batch above 1, or if a
     *     default that the sealer gives is out of range
     */
    public SignQueue build() {
      return new SignQueue(SignEngine.start(sealer, settings));
    }
  }
}
