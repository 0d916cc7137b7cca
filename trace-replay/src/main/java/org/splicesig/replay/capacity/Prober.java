package org.splicesig.replay.capacity;

import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.splicesig.SignMode;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Latency;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.run.Fleet;
import org.splicesig.replay.run.Links;
import org.splicesig.replay.run.Meter;
import org.splicesig.replay.run.ModeSetup;
import org.splicesig.replay.run.PeerSigners;
import org.splicesig.replay.run.PlainSignatures;
import org.splicesig.replay.run.QueueCosts;

/**
 * Tries one core of the busiest server at chosen loads, in one mode and under one cap on seals. It
 * remembers what it finds.
 *
 * <p>A virtual trial plays a few thousand messages, which at a high rate would last too short a
 * time. So where batches are large, each played message stands for several: its <i>weight</i>. And
 * where splices need a conversation's earlier messages, fewer conversations go faster, with the
 * latency target shortened to match: the trial's <i>speed</i>.
 */
public final class Prober {
  /** The messages in a virtual trial. */
  public static final int SAMPLE = 4_096;

  /** A weighted batch keeps this many messages, so that chance changes its cost little. */
  private static final int TIMED_BATCH = 128;

  /** A thinned batch keeps this many messages for each peer, so that none is left with none. */
  private static final int FULL_BATCH = 16;

  /** At this speed, a trial covers about the deliveries that a full queue defers. */
  private static final int MAX_SPEED = 24;

  /** A trial that is sped up leaves time for this many operations within its target. */
  private static final int OPERATIONS_IN_TARGET = 60;

  /** A trial fails unless it records at least this many latencies. */
  private static final int MIN_WAITS = 10;

  /** The lighter loads that a curve also has, as fractions of the peak. */
  private static final double[] LIGHTER = {0.1, 0.5};

  private static final int HASH_BYTES = 32;

  /** What every trial of a search shares. */
  public record Conditions(
      TrialSamples samples,
      Links.Faults faults,
      long targetNanos,
      int sample,
      Runnable afterTrial) {
    public Conditions {
      // A uniform link delay changes no load, and would push arrivals past the trial's end.
      faults = new Links.Faults(0, faults.loss(), faults.reordering(), faults.forgery());
    }
  }

  /** One trial's figures, and whether it met the target. */
  record Outcome(Capacity.Point point, boolean passed, double busy, double bytesPerDeferred) {}

  /** What a signing core makes for each message. */
  record Output(double seals, double bytes) {}

  final ModeSetup setup;
  final boolean plain;
  final Conditions conditions;
  private final LoadScaler scaler;
  private final Map<Double, Prober> capped = new HashMap<>();
  private final Map<Stage, NavigableMap<Double, Outcome>> tried = new EnumMap<>(Stage.class);
  private final Map<Stage, Double> peaks = new EnumMap<>(Stage.class);

  /** With {@code plain}, it tries plain signatures on the setup's key, in place of its queues. */
  public Prober(Conditions conditions, ModeSetup setup, boolean plain) {
    this.conditions = conditions;
    this.setup = setup;
    this.plain = plain;
    scaler = conditions.samples.scaler;
  }

  double cap() {
    return setup.sealLimits().sealsPerSecond();
  }

  /** Returns a prober in virtual time under this cap. */
  Prober capped(double cap) {
    return cap == cap() && !setup.isRealTime()
        ? this
        : capped.computeIfAbsent(
            cap, unused -> new Prober(conditions, setup.virtual(cap, 1), plain));
  }

  /** Returns how long a server gathers its lists, or zero for single signatures. */
  long listNanos() {
    if (!plain || !setup.bundles()) {
      return setup.listNanos();
    }
    // Each list takes an operation of its own, so a quarter of the time is left for those.
    return Math.max(1, (conditions.targetNanos - setup.sealLimits().latencyNanos()) * 3 / 4);
  }

  /** Finds one queue's peak, and its latency at lighter loads. */
  public Capacity.Curve curve(Stage stage) {
    double peak = peak(stage);
    for (double share : peak > 0 ? LIGHTER : new double[0]) {
      tried(stage).put(peak * share, run(stage, peak * share, conditions.sample / 4));
    }
    return new Capacity.Curve(
        scaler.fleetRate(stage, peak),
        peak,
        tried(stage).values().stream().map(Outcome::point).toList());
  }

  /** Returns whether a search has already shown that one core carries this rate. */
  boolean isKnownToCarry(Stage stage, double rate) {
    return rate <= peaks.getOrDefault(stage, 0.0);
  }

  /** Returns whether a core carries this rate in virtual time, under this cap. */
  boolean signs(double rate, double cap) {
    return capped(cap).outcome(Stage.SIGNING, rate).passed;
  }

  /** Returns the cores that carry a rate, or zero if no load meets the target. */
  long cores(Stage stage, double rate) {
    if (!peaks.containsKey(stage) && rate < guess(stage) && outcome(stage, rate).passed) {
      return 1;
    }
    double peak = peak(stage);
    return peak == 0 ? 0 : (long) Math.ceil(rate / peak);
  }

  private double peak(Stage stage) {
    // In real time, another process may cause a failure, so a failed rate is tried twice.
    return peaks.computeIfAbsent(
        stage,
        unused ->
            PeakSearch.peak(
                guess(stage),
                rate -> {
                  if (setup.isRealTime() && !outcome(stage, rate).passed) {
                    tried(stage).remove(rate);
                  }
                  return outcome(stage, rate).passed;
                }));
  }

  /** Estimates the peak from the costs alone. */
  private double guess(Stage stage) {
    QueueCosts costs = setup.costs();
    ServerLoads.Load mix = scaler.mix(stage);
    double body =
        costs.body(
            (int)
                (stage == Stage.SIGNING
                    ? mix.sentBytes / Math.max(1, mix.sent)
                    : mix.receivedBytes / mix.received));
    if (stage == Stage.VERIFYING) {
      double head = costs.check() + (plain ? 0 : costs.verifyHead() - costs.verifyMessage());
      double each = body + (plain ? 0 : costs.verifyMessage());
      return PeakSearch.peak(
          0.9e9 / (head + each), rate -> headsPerSecond(rate) * head + rate * each < 0.95e9);
    }
    double nanos;
    if (plain) {
      nanos = setup.bundles() ? 0 : Math.max(costs.seal(), 1e9 / cap());
    } else {
      nanos = setup.batches() ? costs.signMessage() : (double) setup.batchNanos(0);
    }
    return 0.9e9 / (nanos + body);
  }

  /** Estimates the batches or lists that bring a verifier this rate, if messages come at random. */
  private double headsPerSecond(double rate) {
    double period =
        plain ? (double) listNanos() : setup.batches() ? period(Stage.VERIFYING, rate) : 0;
    double most = scaler.peers() * 1e9 / period;
    return period == 0 ? rate : -most * Math.expm1(-rate / most);
  }

  private NavigableMap<Double, Outcome> tried(Stage stage) {
    return tried.computeIfAbsent(stage, unused -> new TreeMap<>());
  }

  /** Runs a core at {@code rate} messages a second. */
  Outcome outcome(Stage stage, double rate) {
    return tried(stage).computeIfAbsent(rate, unused -> run(stage, rate, conditions.sample));
  }

  private Outcome run(Stage stage, double rate, int messages) {
    double period = period(stage, rate);
    int weight = 1;
    if (setup.batches() && !setup.isRealTime()) {
      double batch = Math.min(rate * period / 1e9, setup.sealLimits().maxBatch());
      weight = thinning(batch / Math.max(TIMED_BATCH, FULL_BATCH / 2 * lists(stage)));
    }
    // A peer's batch that holds several of this server's messages already saves their checks.
    boolean lone = stage == Stage.VERIFYING && rate * period / 1e9 < scaler.peers() / 2.0;
    double speed = lone ? speed(rate, setup.costs().check() + setup.costs().roundTrip()) : 1;
    QueueTrial trial = trial(stage, rate, messages, weight, speed);
    Latency latency = trial.latency();
    double operations = keyOperations(trial);
    boolean overloaded = trial.overloaded() || (stage == Stage.SIGNING && operations > cap());
    return new Outcome(
        new Capacity.Point(
            scaler.fleetRate(stage, rate),
            rate,
            latency,
            overloaded,
            operations,
            bytes(trial, weight)),
        !overloaded
            && latency.count() >= MIN_WAITS
            && latency.p99() * 1e6 * speed <= conditions.targetNanos,
        trial.meter().busyShare(),
        trial.meter().bytesPerDeferred());
  }

  /**
   * Finds what a signing core makes at this rate. Once every batch is sealed as late as the cap
   * allows, more load adds no seal and only deepens the trees. So a fraction of the load is played,
   * for long enough that conversations come back and are spliced.
   */
  Output output(double rate, int messages) {
    double batch = setup.batches() ? rate * setup.pacedNanos() / 1e9 : 0;
    int fraction = thinning(batch / (FULL_BATCH * lists(Stage.SIGNING)));
    double played = rate / fraction;
    QueueTrial trial =
        trial(Stage.SIGNING, played, messages, 1, speed(played, (double) setup.batchNanos(played)));
    return new Output(keyOperations(trial) / rate, bytes(trial, fraction));
  }

  /** Returns the time between the batches that a stage makes or receives. */
  private double period(Stage stage, double rate) {
    return (double) setup.batchNanos(stage == Stage.SIGNING ? rate : scaler.peersOthers(rate));
  }

  /** Returns among how many peers or lists a period's messages are divided. */
  private int lists(Stage stage) {
    return stage == Stage.VERIFYING || setup.bundles() ? scaler.peers() : 1;
  }

  private static int thinning(double most) {
    return Integer.highestOneBit((int) Math.max(1, most));
  }

  private double speed(double rate, double operationNanos) {
    if (setup.mode() != SignMode.SPLICED || setup.isRealTime() || setup.bundles()) {
      return 1;
    }
    double wholeWindow = rate * scaler.window.nanos() / 1e9 / conditions.sample;
    double affordable = conditions.targetNanos / (OPERATIONS_IN_TARGET * operationNanos);
    return Math.max(1, Math.min(MAX_SPEED, Math.min(wholeWindow, affordable)));
  }

  /** A trial's last batch is sealed after its end, and must not count as exceeding the pace. */
  private double keyOperations(QueueTrial trial) {
    boolean paced = trial.stage() == Stage.SIGNING && setup.batches();
    return Math.min(
        trial.keyOperationsPerSecond(),
        paced ? Math.min(cap(), 1e9 / setup.pacedNanos()) : Double.POSITIVE_INFINITY);
  }

  /**
   * Returns a message's bytes in batches this many times as large. Each doubling adds a hash to a
   * signature, and on average one wherever two lists meet in a batch.
   */
  private double bytes(QueueTrial trial, int times) {
    double added = HASH_BYTES * Integer.numberOfTrailingZeros(times);
    if (!setup.bundles()) {
      return trial.signatureBytes() + added;
    }
    Meter meter = trial.meter();
    double meetings = (double) meter.proofs() - meter.seals.total();
    return (trial.signatureBytes() + added * meetings / Math.max(1, meter.signatures.total()))
        / times;
  }

  private QueueTrial trial(Stage stage, double rate, int messages, int weight, double speed) {
    double played = rate / weight;
    TrialSamples.Played sample =
        conditions.samples.play(stage, played, length(stage, rate, weight, messages), speed);
    ModeSetup weighted = weight == 1 ? setup : setup.virtual(cap(), weight);
    long nanos = sample.nanos();
    Meter.Rules rules =
        setup.trialRules(
            nanos, nanos / 3, conditions.targetNanos, stage == Stage.SIGNING ? rate : 0);
    int servers = scaler.homes.servers();
    QueueTrial trial =
        QueueTrial.of(
            weighted,
            stage,
            scaler.server(stage),
            servers,
            plain ? rules.allowing(listNanos()) : rules);
    if (plain) {
      PlainSignatures.run(stage, sample.posts(), setup, listNanos(), trial.meter());
    } else if (stage == Stage.SIGNING) {
      trial.sign(sample.posts(), weighted.fleet(servers));
    } else {
      Fleet fleet = weighted.peers(servers);
      PeerSigners.SigningRates peers =
          new PeerSigners.SigningRates(
              (long) Math.ceil(period(stage, rate) / speed), scaler.peersOthers(rate));
      trial.verify(
          new PeerSigners(sample.posts(), fleet, peers, setup.isRealTime(), scaler.rng),
          fleet,
          conditions.faults,
          scaler.rng);
    }
    conditions.afterTrial.run();
    return trial;
  }

  /** Returns the messages to play: those wanted, doubled until the trial lasts long enough. */
  private int length(Stage stage, double rate, int weight, int wanted) {
    double perNano = rate / weight / 1e9;
    double least =
        12 * Math.max(period(stage, rate), (double) Math.max(listNanos(), setup.slowestNanos()));
    if (stage == Stage.VERIFYING && conditions.faults.reordering() > 0) {
      least = Math.max(least, 10.0 * Links.HOLD_NANOS);
    }
    if (setup.isRealTime()) {
      least = Math.max(least, Math.max(5.0 * conditions.targetNanos, 1.5e9));
      return (int) Math.min(1e6, Math.ceil(least * perNano));
    }
    int messages = wanted;
    while (messages < least * perNano && messages < 16 * conditions.sample) {
      messages *= 2;
    }
    return messages;
  }
}
