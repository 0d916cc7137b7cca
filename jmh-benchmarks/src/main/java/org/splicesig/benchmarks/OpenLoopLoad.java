package org.splicesig.benchmarks;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.HdrHistogram.Histogram;

/**
 * Sends messages that are due at even intervals whatever the receiver does. Each is timed from when
 * it was due, so a stall counts against every message that it holds up.
 *
 * @param <T> a message's result
 */
final class OpenLoopLoad<T> implements MeasuredLoad {
  private static final int WINDOW = 1 << 17;

  /** The most messages sent between two readings of the clock. */
  private static final int BURST = 16;

  /** What is done to each message. The messages of each run are numbered from zero. */
  interface Work<T> extends OutstandingFutures.Sink<T> {
    /** Gets ready, untimed, for a run of this many messages. */
    void prepare(int messages) throws Exception;

    CompletableFuture<T> send(int number);

    /** Throws if a result of the last run was wrong. */
    void check();
  }

  /** What the sender does while no message is due. */
  enum Waiting {
    /** It keeps a core, and sees each result at once. */
    SPIN,
    /** It sleeps for as short a time as the system allows, and may see a result that much late. */
    SLEEP
  }

  /** In nanoseconds, of all runs. */
  final Histogram latencies = new Histogram(TimeUnit.MINUTES.toNanos(2), 3);

  final double rate;
  private final double nanosApart;
  private final Work<T> work;
  private final Waiting waiting;
  private final OutstandingFutures<T> window;

  // Holds completed messages until the next clock reading, so that no latency is understated.
  private final long[] seen = new long[WINDOW + BURST];
  private int seenCount;

  OpenLoopLoad(double rate, Work<T> work, Waiting waiting) {
    this.rate = rate;
    this.work = work;
    this.waiting = waiting;
    nanosApart = 1e9 / rate;
    window =
        new OutstandingFutures<>(
            WINDOW,
            (number, result) -> {
              work.accept(number, result);
              seen[seenCount++] = number;
            });
  }

  @Override
  public void prepare(long nanos) throws Exception {
    work.prepare(messagesIn(nanos));
  }

  @Override
  public long run(long nanos) {
    int messages = messagesIn(nanos);
    long start = System.nanoTime();
    long now = 0;
    for (int sent = 0; sent < messages || !window.isEmpty(); ) {
      if (waiting == Waiting.SLEEP && (sent == messages || due(sent) > now)) {
        LockSupport.parkNanos(1);
      }
      for (int end = Math.min(messages, sent + BURST); sent < end && due(sent) <= now; sent++) {
        window.add(sent, work.send(sent));
      }
      window.poll();
      now = System.nanoTime() - start;
      for (; seenCount > 0; seenCount--) {
        latencies.recordValue(now - due(seen[seenCount - 1]));
      }
    }
    return messages;
  }

  @Override
  public void check() {
    work.check();
  }

  private int messagesIn(long nanos) {
    return (int) Math.max(1, nanos / nanosApart);
  }

  private long due(long number) {
    return (long) (number * nanosApart);
  }
}
