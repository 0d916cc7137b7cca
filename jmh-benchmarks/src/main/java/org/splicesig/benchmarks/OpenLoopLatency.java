package org.splicesig.benchmarks;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.HdrHistogram.Histogram;
import org.splicesig.SignQueue;
import org.splicesig.keys.SigningKey;
import org.splicesig.verify.VerifyQueue;

/**
 * Open-loop latency. Messages are due at even intervals whatever the queue does, and each is timed
 * from when it was due, so a stall counts against every message that it holds up.
 */
final class OpenLoopLatency {
  private static final int[] PERCENTS = {10, 50, 80};
  private static final int WINDOW = 1 << 17;

  /** The most messages sent between two readings of the clock. */
  private static final int BURST = 16;

  private interface Trial {
    Histogram run(double rate, int messages);
  }

  private final Histogram latencies = new Histogram(TimeUnit.MINUTES.toNanos(2), 3);
  private final double nanosApart;
  private long now;

  private OpenLoopLatency(double rate) {
    nanosApart = 1e9 / rate;
  }

  static ResultTable measure(Effort effort) throws Exception {
    ResultTable table =
        new ResultTable(
            "The peak is one caller's rate at saturation. The sender spins on one core, and times"
                + " each message from when it was due until it sees the result.");
    SigningKey key = SigningKey.generate();
    try (MeasuredLoad peak = SigningLoad.saturated(key, TrafficShape.ONE_STREAM, 1)) {
      add(table, "signing", effort, peak, (rate, messages) -> signing(key, rate, messages));
    }
    SignedCorpus corpus = SignedCorpus.dense(effort);
    try (MeasuredLoad peak = VerifyingLoad.saturated(corpus)) {
      add(table, "verifying", effort, peak, (rate, messages) -> verifying(corpus, rate, messages));
    }
    return table;
  }

  private static void add(
      ResultTable table, String work, Effort effort, MeasuredLoad saturated, Trial trial)
      throws Exception {
    InterleavedRounds rounds = effort.plan(3, 0.2, 3);
    double peak = rounds.measure(saturated).get(0).rate();
    for (int percent : PERCENTS) {
      double rate = peak * percent / 100;
      trial.run(rate, effort.size((int) (0.5 * rate))); // Warm up at this rate.
      Histogram nanos = trial.run(rate, (int) Math.max(1, 1.5 * rate * effort.scale()));
      table
          .row("work", work)
          .and("% of peak", percent)
          .and("messages a second", rate)
          .and("p50, us", nanos.getValueAtPercentile(50) / 1e3)
          .and("p99, us", nanos.getValueAtPercentile(99) / 1e3)
          .and("p99.9, us", nanos.getValueAtPercentile(99.9) / 1e3);
    }
  }

  private static Histogram signing(SigningKey key, double rate, int messages) {
    NumberedBodies bodies = new NumberedBodies();
    SignatureAudit audit = new SignatureAudit(TrafficShape.ONE_STREAM);
    try (SignQueue queue = SignQueue.create(key)) {
      Histogram nanos =
          new OpenLoopLatency(rate)
              .run(messages, i -> queue.sign(bodies.message(i), SigningLoad.STREAM), audit);
      SignatureAudit.check(List.of(audit), key.publicKey());
      return nanos;
    }
  }

  /** Starts a queue for each pass over the corpus in advance, so that no start is timed. */
  private static Histogram verifying(SignedCorpus corpus, double rate, int messages) {
    NumberedBodies bodies = new NumberedBodies();
    int size = corpus.size();
    List<VerifyQueue> queues =
        Stream.generate(() -> VerifyQueue.create(corpus.trust))
            .limit(messages / size + 1L)
            .toList();
    try {
      return new OpenLoopLatency(rate)
          .run(
              messages,
              sent -> {
                int i = sent % size;
                return queues
                    .get(sent / size)
                    .verify(
                        corpus.signer(i), bodies.message(corpus.number(i)), corpus.signatures[i]);
              },
              (sent, verdict) -> corpus.confirm((int) sent % size, verdict));
    } finally {
      queues.forEach(VerifyQueue::close);
    }
  }

  private <T> Histogram run(
      int messages, IntFunction<CompletableFuture<T>> send, OutstandingFutures.Sink<T> sink) {
    // Holds completed messages until the next clock reading, so that no latency is understated.
    long[] seen = new long[WINDOW + BURST];
    int[] count = {0};
    OutstandingFutures<T> window =
        new OutstandingFutures<>(
            WINDOW,
            (number, result) -> {
              sink.accept(number, result);
              seen[count[0]++] = number;
            });
    long start = System.nanoTime();
    for (int sent = 0; sent < messages || !window.isEmpty(); ) {
      for (int end = Math.min(messages, sent + BURST); sent < end && due(sent) <= now; sent++) {
        window.add(sent, send.apply(sent));
      }
      window.poll();
      now = System.nanoTime() - start;
      for (; count[0] > 0; count[0]--) {
        latencies.recordValue(now - due(seen[count[0] - 1]));
      }
    }
    return latencies;
  }

  private long due(long number) {
    return (long) (number * nanosApart);
  }
}
