package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.TrafficShape.ONE_STREAM;

import java.util.stream.IntStream;
import org.splicesig.SignQueue;
import org.splicesig.Signer;
import org.splicesig.benchmarks.OpenLoopLoad.Waiting;
import org.splicesig.keys.SigningKey;
import org.splicesig.verify.VerifyQueue;

/** Measures the latency of single messages at some shares of the peak rate. */
final class OpenLoopLatency {
  private static final int[] PERCENTS = {10, 50, 80};

  private final Effort effort;
  private final InterleavedRounds rounds;
  private final Waiting waiting;
  private final ResultTable table;

  private OpenLoopLatency(
      Effort effort, double longestWarmUpSeconds, Waiting waiting, String sender) {
    this.effort = effort;
    rounds = effort.plan(longestWarmUpSeconds, 1.5, 1);
    this.waiting = waiting;
    table =
        new ResultTable(
            "The peak is one caller's rate at saturation. The sender "
                + sender
                + ", and times each message from when it was due until it sees the result. The last"
                + " columns give the share of the time in which the collector paused the process,"
                + " and in which the JIT compiler was at work.");
  }

  static ResultTable embedded(Effort effort) throws Exception {
    OpenLoopLatency latency = new OpenLoopLatency(effort, 5, Waiting.SPIN, "spins on one core");
    SigningKey key = SigningKey.generate();
    double peak = latency.peak(SigningLoad.saturated(key, ONE_STREAM, 1), 3);
    try (Signer signer = SignQueue.create(key)) {
      latency.add("signing", peak, new OpenLoopSigning(signer, key.publicKey()));
    }
    SignedCorpus corpus = SignedCorpus.dense(effort);
    latency.add(
        "verifying",
        latency.peak(VerifyingLoad.saturated(corpus), 3),
        new OpenLoopVerifying(corpus, () -> VerifyQueue.create(corpus.trust), () -> {}));
    return latency.table;
  }

  /** The sender sleeps here, since the client and the server need both cores to reach the peak. */
  static ResultTable throughService(Effort effort) throws Exception {
    OpenLoopLatency latency =
        new OpenLoopLatency(effort, 14, Waiting.SLEEP, "sleeps while no message is due");
    SigningKey key = SigningKey.generate();
    try (LoopbackServers servers = new LoopbackServers()) {
      double peak =
          latency.peak(servers.signing(key, ONE_STREAM, OutstandingFutures.SATURATING), 7);
      try (Signer signer = servers.start(key).signer()) {
        latency.add("signing", peak, new OpenLoopSigning(signer, key.publicKey()));
      }
    }
    SignedCorpus corpus = SignedCorpus.served(effort, ONE_STREAM, key);
    try (LoopbackServers servers = new LoopbackServers()) {
      latency.add(
          "verifying",
          latency.peak(new ClientVerifyingLoad(corpus, key, 1), 4),
          new OpenLoopVerifying(corpus, () -> servers.verifier(key, corpus), servers::close));
    }
    return latency.table;
  }

  private double peak(MeasuredLoad saturated, double longestWarmUpSeconds) throws Exception {
    try (saturated) {
      return effort.plan(longestWarmUpSeconds, 0.2, 3).measure(saturated).get(0).rate();
    }
  }

  private void add(String name, double peak, OpenLoopLoad.Work<?> work) throws Exception {
    OpenLoopLoad<?>[] loads =
        IntStream.of(PERCENTS)
            .mapToObj(percent -> new OpenLoopLoad<>(peak * percent / 100, work, waiting))
            .toArray(OpenLoopLoad<?>[]::new);
    // Small batches take paths that saturation does not, and compiling them takes a core.
    rounds.warmUp(loads);
    for (int i = 0; i < loads.length; i++) {
      measure(loads[i], table.row("work", name).and("% of peak", PERCENTS[i]));
    }
  }

  private void measure(OpenLoopLoad<?> load, ResultTable.Cells row) throws Exception {
    load.latencies.reset();
    RoundTimes times = new RoundTimes(true);
    long compiling = 0;
    for (int round = 0; round < rounds.count(); round++) {
      load.prepare(rounds.roundNanos());
      long before = InterleavedRounds.compilerNanos();
      times.time(load, rounds.roundNanos());
      compiling += InterleavedRounds.compilerNanos() - before;
      load.check();
    }
    double wall = times.rounds.stream().mapToLong(RoundTimes.Round::wallNanos).sum();
    double paused = times.rounds.stream().mapToLong(RoundTimes.Round::pausedNanos).sum();
    row.and("messages a second", load.rate)
        .and("p50, us", load.latencies.getValueAtPercentile(50) / 1e3)
        .and("p99, us", load.latencies.getValueAtPercentile(99) / 1e3)
        .and("p99.9, us", load.latencies.getValueAtPercentile(99.9) / 1e3)
        .and("paused, %", 100 * paused / wall)
        .and("compiling, %", 100 * compiling / wall);
  }
}
