package org.splicesig.benchmarks.threshold;

import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.DoubleStream;
import org.splicesig.SignQueue;
import org.splicesig.SignStats;
import org.splicesig.StandaloneVerifier;
import org.splicesig.VerificationException;
import org.splicesig.benchmarks.ChildProcesses;
import org.splicesig.benchmarks.NumberedBodies;
import org.splicesig.benchmarks.OutstandingFutures;
import org.splicesig.benchmarks.Quantiles;
import org.splicesig.benchmarks.ResultTable;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.Sealer;
import org.splicesig.keys.SigningKey;
import org.splicesig.keys.TrustStore;
import org.splicesig.keys.VerifyingKey;
import org.splicesig.threshold.ParameterSet;
import org.splicesig.threshold.ThresholdGroup;
import org.splicesig.threshold.ThresholdRoster;
import org.splicesig.threshold.trial.TrialGroup;

/**
 * Measures messages a second through a SignQueue whose sealer is 2 of 3 parties, each a process
 * with a journal, over TLS on loopback. Every seal and a sample of the messages are verified.
 */
public final class GroupRate {
  private static final int PARTIES = 3;
  private static final int WINDOWS = 5;

  /** Four JVMs that share two cores spend most of a minute compiling. */
  private static final int WARM_UP_WINDOWS = 18;

  private static final long WINDOW_NANOS = TimeUnit.SECONDS.toNanos(3);
  private static final int OUTSTANDING = 131_072;
  private static final int SAMPLE_EVERY = 100_000;
  private static final int LONE_MESSAGES = 41;

  private final NumberedBodies bodies = new NumberedBodies();
  private final ResultTable table =
      new ResultTable(
          "Messages have 100 bytes. The rates are the median and extremes of five windows of 3 s.");
  private long sent;
  private long signed;

  private GroupRate() {}

  /** Takes a parameter set's name, by default "conservative". Runs for about two minutes. */
  public static void main(String[] args) throws Exception {
    ParameterSet parameters =
        args.length == 0
            ? ParameterSet.CONSERVATIVE
            : ParameterSet.valueOf(args[0].toUpperCase(Locale.ROOT));
    GroupRate run = new GroupRate();
    try (ChildProcesses children = new ChildProcesses();
        ThresholdGroup group = start(children, parameters)) {
      run.measure("2 of 3, " + parameters, group, WARM_UP_WINDOWS);
    }
    run.measure("a local P-256 key", SigningKey.generate(Algorithm.P256), 2);
    System.out.println(run.table.markdown());
  }

  private static ThresholdGroup start(ChildProcesses children, ParameterSet parameters)
      throws IOException {
    TrialGroup trial = new TrialGroup(children.dir, PARTIES);
    ThresholdRoster roster = ThresholdRoster.of(2, trial.members, Algorithm.P256, parameters);
    VerifyingKey key = trial.write(roster, new char[0]);
    String file = children.dir.resolve(TrialGroup.ROSTER).toString();
    for (int i = 0; i < PARTIES; i++) {
      String prefix = children.dir.resolve(TrialGroup.name(i)).toString();
      ChildProcesses.await(
          children.launch(PartyProcess.class, file, prefix + ".key", prefix + ".share"));
    }
    return ThresholdGroup.builder(roster, trial.coordinator, key).build();
  }

  private void measure(String name, Sealer sealer, int warmUps) throws VerificationException {
    Map<Long, byte[]> samples = new HashMap<>();
    OutstandingFutures<byte[]> window =
        new OutstandingFutures<>(
            OUTSTANDING,
            (number, signature) -> {
              if (signed++ % SAMPLE_EVERY == 0) {
                samples.put(number, signature);
              }
            });
    try (SignQueue queue = SignQueue.create(sealer)) {
      queue.sign(bodies.message(-1)).join(); // Lets the parties connect before timing.
      for (int i = 0; i < warmUps; i++) {
        System.err.printf(Locale.ROOT, "warming up: %,.0f a second%n", rate(queue, window));
      }
      SignStats before = queue.stats();
      double[] rates =
          DoubleStream.generate(() -> rate(queue, window)).limit(WINDOWS).sorted().toArray();
      SignStats after = queue.stats();
      window.finish();
      table
          .row("Sealer", name)
          .and("Messages/s", rates[WINDOWS / 2])
          .and("Least", rates[0])
          .and("Most", rates[WINDOWS - 1])
          .and("Mean batch", (after.signed() - before.signed()) / (after.seals() - before.seals()))
          .and("A lone message, ms", loneMillis(sealer))
          .and("Verified", samples.size());
    }
    StandaloneVerifier verifier =
        new StandaloneVerifier(new TrustStore().add(name, sealer.publicKey()));
    for (Map.Entry<Long, byte[]> sample : samples.entrySet()) {
      verifier.verify(name, bodies.message(sample.getKey()), sample.getValue());
    }
  }

  private double rate(SignQueue queue, OutstandingFutures<byte[]> window) {
    long start = System.nanoTime();
    long first = signed;
    while (System.nanoTime() - start < WINDOW_NANOS) {
      for (int i = 0; i < 1024; i++, sent++) {
        window.add(sent, queue.sign(bodies.message(sent)));
      }
    }
    return (double) (signed - first) * 1e9 / (double) (System.nanoTime() - start);
  }

  /** Returns the median latency of one message at a time, with no cap on seals a second. */
  private double loneMillis(Sealer sealer) {
    try (SignQueue queue =
        SignQueue.builder(sealer).sealsPerSecond(Double.POSITIVE_INFINITY).build()) {
      double[] millis = new double[LONE_MESSAGES];
      for (int i = 0; i < millis.length; i++) {
        long start = System.nanoTime();
        queue.sign(bodies.message(i)).join();
        millis[i] = (double) (System.nanoTime() - start) / 1e6;
      }
      return Quantiles.median(millis);
    }
  }
}
