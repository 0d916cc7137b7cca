package org.splicesig.grpc.server;

import java.lang.System.Logger.Level;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collections;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.SignQueue;
import org.splicesig.SignStats;
import org.splicesig.TimeSource;
import org.splicesig.WhenFull;
import org.splicesig.internal.sign.SignSubmission;
import org.splicesig.keys.KeyId;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustedKey;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.proto.v1.ErrorCode;

/** A key name's signing queue, which reloads may give a new sealer or tuning. Thread-safe. */
final class NamedKey {
  private static final int DEFAULT_SEALS_IN_FLIGHT = 4;

  /** The size of one splice in a history of the default length. */
  private static final int SPLICE_BYTES = 560;

  private static final SignStats NO_STATS =
      new SignStats(0, Map.of(), 0, 0, 0, Collections.emptySortedMap(), 0, 0);

  private record Running(
      SignQueue queue,
      Sealer sealer,
      ServiceSettings.Tuning tuning,
      VerifyingKey key,
      int sealBytes,
      int maxPart) {}

  final String name;
  private final Function<KeyId, Optional<TrustedKey>> terms;
  private final TimeSource time;
  private final long memoryBytes;
  private final SealerHealth health;

  /** Null while the name has no sealer. */
  private volatile @Nullable Running running;

  /** Has no sealer until it is updated. {@code terms} gives those in force for this name's keys. */
  NamedKey(
      String name, Function<KeyId, Optional<TrustedKey>> terms, long memoryBytes, TimeSource time) {
    this.name = name;
    this.terms = terms;
    this.time = time;
    this.memoryBytes = memoryBytes;
    health = new SealerHealth(name);
  }

  /** Applies new settings. Items already queued get the new sealer, or fail if there is none. */
  void update(ServiceSettings.Key settings) {
    Running old = running;
    Sealer sealer = settings.sealer();
    if (sealer == null) {
      running = null;
      if (old != null) {
        retire(old.queue, Duration.ZERO);
      }
      return;
    }
    VerifyingKey key = sealer.publicKey();
    if (old != null && old.sealer != sealer) {
      old.queue.rotate(sealer);
      Service.LOG.log(Level.INFO, "key " + name + " now signs with " + key);
    }
    ServiceSettings.Tuning tuning = settings.tuning();
    SignQueue queue =
        old != null && old.tuning.equals(tuning) && !old.queue.isClosed()
            ? old.queue
            : newQueue(sealer, tuning);
    running =
        new Running(
            queue, sealer, tuning, key, key.maxSealBytes(), new SignSubmission(queue).maxPart());
    if (old != null && old.queue != queue) {
      // Closing needs no timeout, because each seal has its own.
      retire(old.queue, ChronoUnit.FOREVER.getDuration());
    }
  }

  /** Admission bounds what is queued, client by client, so the queue's own limit is a backstop. */
  private SignQueue newQueue(Sealer sealer, ServiceSettings.Tuning tuning) {
    return tuning
        .builder(sealer)
        .terms(terms)
        .sharedTables()
        .whenFull(WhenFull.REFUSE)
        .capacity(Integer.MAX_VALUE, memoryBytes)
        .timeSource(time)
        .build();
  }

  private static void retire(SignQueue queue, Duration timeout) {
    Thread closer = new Thread(() -> queue.close(timeout), "splicesig-retire");
    closer.setDaemon(true);
    closer.start();
  }

  /** Signs what is queued, and what is still to come, without waiting for more. */
  void stopLingering() {
    Running now = running;
    if (now == null || now.tuning.linger() == null || now.tuning.linger().isZero()) {
      return;
    }
    ServiceSettings.Tuning old = now.tuning;
    ServiceSettings.Tuning prompt =
        new ServiceSettings.Tuning(
            old.mode(),
            old.maxBatch(),
            null,
            old.sealsPerSecond(),
            old.sealsInFlight(),
            old.sealTimeout(),
            old.epochLength());
    update(new ServiceSettings.Key(now.sealer, prompt));
  }

  CompletableFuture<byte[]> sign(Message message) throws ItemException {
    return onQueue(queue -> queue.sign(message), CompletableFuture::isCompletedExceptionally);
  }

  /** Submits what {@code fill} adds. If a reload closes the queue meanwhile, it is asked again. */
  void submit(Consumer<SignSubmission> fill) throws ItemException {
    boolean unused =
        onQueue(
            queue -> {
              SignSubmission submission = new SignSubmission(queue);
              fill.accept(submission);
              return submission.submit();
            },
            accepted -> !accepted);
  }

  @SuppressWarnings("ReferenceEquality") // Each update makes a new object.
  private <T> T onQueue(Function<SignQueue, T> attempt, Predicate<T> refused) throws ItemException {
    while (true) {
      Running now = requireRunning();
      T outcome = isInForce(now.key) ? attempt.apply(now.queue) : null;
      if (now != running && (outcome == null || refused.test(outcome))) {
        continue; // A reload has replaced that key or closed that queue in between.
      }
      if (outcome == null) {
        throw new ItemException(
            ErrorCode.ERROR_CODE_SEAL_FAILED,
            "the key is revoked, is outside its period of validity, or has unreadable terms");
      }
      return outcome;
    }
  }

  private Running requireRunning() throws ItemException {
    Running now = running;
    if (now == null) {
      throw new ItemException(
          ErrorCode.ERROR_CODE_SEAL_FAILED, "the key cannot be used; see the server's log");
    }
    return now;
  }

  private boolean isInForce(VerifyingKey key) {
    TrustedKey known = terms.apply(key.id()).orElse(null);
    return known != null
        && !known.revoked()
        && known.covers(Instant.ofEpochMilli(time.currentTimeMillis()));
  }

  boolean isHealthy() {
    Running now = running;
    return now != null && !now.queue.isClosed() && !health.isFailing() && isInForce(now.key);
  }

  /** Updates the sealer's health. Only one thread at a time may call it. */
  void watch() {
    Running now = running;
    if (now != null) {
      health.watch(now.queue, now.sealer);
    }
  }

  VerifyingKey publicKey() throws ItemException {
    return requireRunning().key;
  }

  boolean signsWith(VerifyingKey key) {
    Running now = running;
    return now != null && now.key.equals(key);
  }

  /** Returns what this key adds to a signature: its seal, and a splice for each further seal. */
  int signatureBytes(boolean hasStream) {
    Running now = running;
    if (now == null) {
      return 0;
    }
    int inFlight = Objects.requireNonNullElse(now.tuning.sealsInFlight(), DEFAULT_SEALS_IN_FLIGHT);
    boolean overlaps = hasStream && !(now.sealer instanceof SigningKey);
    return now.sealBytes + (overlaps ? (inFlight - 1) * SPLICE_BYTES : 0);
  }

  /** Returns the number of batches that a list of this many messages is cut into. */
  int parts(int messages) {
    Running now = running;
    return now == null ? 1 : (messages - 1) / now.maxPart + 1;
  }

  Optional<SignQueue> queue() {
    return Optional.ofNullable(running).map(Running::queue);
  }

  SignStats stats() {
    return queue().map(SignQueue::stats).orElse(NO_STATS);
  }
}
