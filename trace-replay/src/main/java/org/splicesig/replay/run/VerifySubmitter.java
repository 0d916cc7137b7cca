package org.splicesig.replay.run;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.NavigableSet;
import java.util.Queue;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.IntConsumer;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;
import org.splicesig.Message;
import org.splicesig.MessageList;
import org.splicesig.RejectedException;
import org.splicesig.UndecidedException;
import org.splicesig.Verified;
import org.splicesig.VerifiedBundle;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.traffic.Post;
import org.splicesig.verify.Verifier;

/**
 * Submits arrivals to verifiers, and forces each when a reader needs it. A wrong verdict ends the
 * replay. Verdicts may come on any thread.
 */
final class VerifySubmitter {
  /** The memory for the whole fleet's deferred messages. Past it, the oldest are forced. */
  private static final long MAX_DEFERRED_BYTES = 96 << 20;

  /** The memory for all messages without a verdict, forced or not. Past it, the run ends. */
  private static final long MAX_WAITING_BYTES = 160 << 20;

  private static final int MESSAGE_BYTES = 300;
  private static final int HEAD_BYTES = 900;

  /** An arrival without its signature, which the queue does not keep either. */
  private static final class Waiting {
    final long number;
    final int to;
    final long arrivedAt;
    final long forceAt;
    final boolean forged;
    final int bytes;
    final int messages;
    final int needed;
    final Runnable force;
    long answeredAt;
    @Nullable Throwable failure;

    Waiting(long number, Arrival arrival, int bytes, Runnable force) {
      this.number = number;
      to = arrival.to();
      arrivedAt = arrival.at();
      forceAt = Math.max(arrival.at(), arrival.neededAt());
      forged = arrival.forged();
      this.bytes = bytes;
      messages = arrival.messages();
      needed = arrival.needed();
      this.force = force;
    }
  }

  private final ReplayBodies bodies;
  private final boolean eager;
  private final Meter meter;
  private final LongSupplier clock;
  private final IntConsumer onForce;
  private final Queue<Waiting> answers = new ConcurrentLinkedQueue<>();
  private final Set<Waiting> deferred = new LinkedHashSet<>();
  private final NavigableSet<Waiting> logins =
      new TreeSet<>(
          (a, b) ->
              a.forceAt != b.forceAt
                  ? Long.compare(a.forceAt, b.forceAt)
                  : Long.compare(a.number, b.number));
  private final byte[][] lastSignature;
  private long arrived;
  private long deferredBytes;
  private long waitingBytes;
  private long needed;

  /** {@code onForce} receives the server's number whenever a deferred message is forced. */
  VerifySubmitter(
      ReplayBodies bodies, boolean eager, Meter meter, LongSupplier clock, IntConsumer onForce) {
    this.bodies = bodies;
    this.eager = eager;
    this.meter = meter;
    this.clock = clock;
    this.onForce = onForce;
    lastSignature = new byte[meter.deliveredTo.length][];
    Arrays.fill(lastSignature, SignatureHeads.NONE);
  }

  /** Returns whether the last message to reach that server was of another batch. */
  boolean bringsNewHead(Arrival arrival) {
    return !SignatureHeads.areSame(arrival.signature(), lastSignature[arrival.to()]);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The handler takes both outcomes.
  void submit(Arrival arrival, String signer, Verifier verifier) {
    int bytes =
        MESSAGE_BYTES + (bringsNewHead(arrival) ? HEAD_BYTES + arrival.signature().length / 2 : 0);
    lastSignature[arrival.to()] = arrival.signature();
    count(arrival);
    boolean now = arrival.neededAt() <= arrival.at();
    CompletableFuture<?> future;
    Runnable force;
    if (arrival.list() == null) {
      Message message = bodies.of(arrival.id(), arrival.size());
      CompletableFuture<Verified> single =
          now
              ? verifier.verify(signer, message, arrival.signature())
              : verifier.submit(signer, message, arrival.signature());
      future = single;
      force = () -> verifier.force(single);
    } else {
      MessageList list = bodies.list(arrival.id(), arrival.size(), arrival.messages());
      CompletableFuture<VerifiedBundle> bundle =
          now
              ? verifier.verifyBundle(signer, list, arrival.signature())
              : verifier.submitBundle(signer, list, arrival.signature());
      future = bundle;
      force = () -> verifier.forceBundle(bundle);
    }
    Waiting waiting = new Waiting(arrived++, arrival, bytes, force);
    waitingBytes += bytes;
    if (!now && !future.isDone()) {
      defer(waiting);
    }
    future.handle(
        (verified, failure) -> {
          waiting.answeredAt = clock.getAsLong();
          waiting.failure = failure;
          return answers.add(waiting);
        });
    if (waitingBytes > MAX_WAITING_BYTES) {
      meter.stop(Stage.VERIFYING, arrival.to(), arrival.at());
    }
  }

  private void count(Arrival arrival) {
    meter.verifyBacklog.move(arrival.at(), arrival.messages());
    needed += arrival.neededAt() == Post.NEVER ? 0 : 1;
    if (arrival.forged()) {
      meter.forged++;
    } else {
      meter.deliveries.count(arrival.at(), arrival.messages());
      meter.deliveredTo[arrival.to()] += arrival.messages();
      meter.receivedBytes += arrival.signature().length;
      meter.forced += arrival.needed();
    }
  }

  private void defer(Waiting waiting) {
    deferred.add(waiting);
    deferredBytes += waiting.bytes;
    if (waiting.forceAt != Post.NEVER) {
      logins.add(waiting);
    }
    while (deferredBytes > MAX_DEFERRED_BYTES) {
      meter.forcedForRoom++;
      force(deferred.iterator().next());
    }
  }

  private void undefer(Waiting waiting) {
    if (deferred.remove(waiting)) {
      deferredBytes -= waiting.bytes;
      logins.remove(waiting);
    }
  }

  private void force(Waiting waiting) {
    undefer(waiting);
    waiting.force.run();
    onForce.accept(waiting.to);
  }

  /** Returns the time of the next login that forces a deferred message. */
  long nextLoginAt() {
    return logins.isEmpty() ? Post.NEVER : logins.first().forceAt;
  }

  /** Forces the deferred messages whose readers have logged in by {@code now}. */
  void logIn(long now) {
    while (nextLoginAt() <= now) {
      force(logins.first());
    }
  }

  /** Returns whether a message that a reader needs, now or later, has no verdict yet. */
  boolean isAwaited() {
    return needed > 0;
  }

  /** Accounts for the verdicts since the last call. */
  void collect() {
    for (Waiting waiting; (waiting = answers.poll()) != null; ) {
      undefer(waiting);
      waitingBytes -= waiting.bytes;
      needed -= waiting.forceAt == Post.NEVER ? 0 : 1;
      meter.verifyBacklog.move(waiting.answeredAt, -waiting.messages);
      if (waiting.failure == null || waiting.failure instanceof RejectedException) {
        judge(waiting);
      } else if (meter.isStopped()
          || (waiting.failure instanceof UndecidedException e
              && e.reason() == UndecidedException.Reason.OVERLOADED)) {
        meter.failed += waiting.messages;
        meter.stop(Stage.VERIFYING, waiting.to, waiting.answeredAt);
      } else {
        throw ReplayFailure.because("no verdict was reached", waiting.failure);
      }
    }
  }

  private void judge(Waiting waiting) {
    if (waiting.forged && waiting.failure == null) {
      throw new ReplayFailure("a forged message was accepted");
    } else if (waiting.forged) {
      meter.rejected++;
    } else if (waiting.failure != null) {
      throw ReplayFailure.because("a genuine message was rejected", waiting.failure);
    } else {
      meter.verified += waiting.messages;
      if (eager) {
        // An eager queue defers nothing, so a long wait is overload even if no reader is waiting.
        meter.waited(Stage.VERIFYING, waiting.to, waiting.arrivedAt, waiting.answeredAt);
      }
      for (int i = 0; i < waiting.needed; i++) {
        meter.answered(Stage.VERIFYING, waiting.to, waiting.forceAt, waiting.answeredAt);
      }
    }
  }
}
