package org.splicesig.replay.capacity;

import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import org.splicesig.SignMode;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.run.Fleet;
import org.splicesig.replay.run.Links;
import org.splicesig.replay.run.ModeSetup;
import org.splicesig.replay.run.PeerSigners;
import org.splicesig.replay.run.QueueCosts;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;
import org.splicesig.replay.traffic.Traffic;

/** Tries the busiest server's queues at chosen loads, in one mode. */
public record Prober(
    LoadScaler scaler,
    ModeSetup setup,
    Links.Faults faults,
    long targetNanos,
    int sample,
    Runnable afterTrial) {
  /** Deliveries in a trial: enough that deferred ones wait about as long as a full queue allows. */
  public static final int SAMPLE = 100_000;

  /** A signing trial needs only this fraction of the sample, because signing defers nothing. */
  private static final double SIGNING_SAMPLE = 0.2;

  // Bounds on one trial's work: the messages that its queue takes, and those played to find them.
  private static final double MAX_TAKEN = 1e6;
  private static final double MAX_PLAYED = 2e7;

  /** A trial fails unless it records at least this many latencies. */
  private static final int MIN_WAITS = 10;

  /** The lighter loads that are also measured, as fractions of the peak. */
  private static final double[] LIGHTER = {0.1, 0.3, 0.6};

  public Prober {
    // A uniform link delay changes no load, and would push arrivals past the trial's end.
    faults = new Links.Faults(0, faults.loss(), faults.reordering(), faults.forgery());
  }

  /** Finds one queue's peak, and its latency at lighter loads. */
  public Capacity.Curve curve(Stage stage) {
    NavigableMap<Double, Capacity.Point> points = new TreeMap<>();
    // In real time, another process may cause a failure, so a failed rate is tried twice.
    int attempts = setup.isRealTime() ? 2 : 1;
    double peak =
        PeakSearch.peak(
            guess(stage),
            rate -> {
              for (int i = 0; i < attempts; i++) {
                Capacity.Point point = point(stage, rate, 1);
                points.put(rate, point);
                if (!point.overloaded()
                    && point.latency().count() >= MIN_WAITS
                    && point.latency().p99() * 1e6 <= targetNanos) {
                  return true;
                }
              }
              return false;
            });
    for (double share : peak > 0 ? LIGHTER : new double[0]) {
      points.put(peak * share, point(stage, peak * share, share));
    }
    return new Capacity.Curve(scaler.fleetRate(stage, peak), peak, List.copyOf(points.values()));
  }

  private double guess(Stage stage) {
    QueueCosts costs = setup.costs();
    if (stage == Stage.VERIFYING) {
      return 0.8e9 / (costs.check() + costs.verifyHead());
    }
    return 0.8e9
        / (setup.mode() == SignMode.SIMPLE
            ? setup.batchNanos(0)
            : costs.signMessage() + costs.hash());
  }

  private Capacity.Point point(Stage stage, double rate, double effort) {
    QueueTrial trial = trial(stage, rate, effort);
    return new Capacity.Point(
        scaler.fleetRate(stage, rate),
        rate,
        trial.latency(),
        trial.overloaded(),
        rate * trial.keyOperationsPerMessage(),
        trial.signatureBytes());
  }

  /** Runs a queue at {@code rate} messages a second, for {@code effort} times a full sample. */
  QueueTrial trial(Stage stage, double rate, double effort) {
    double copies = scaler.copies(stage, rate);
    Traffic traffic =
        scaler.sample(
            copies,
            length(effort * sample * (stage == Stage.SIGNING ? SIGNING_SAMPLE : 1), rate, copies));
    int server = scaler.server(stage);
    int servers = traffic.homes().servers();
    QueueTrial trial =
        QueueTrial.of(
            setup,
            stage,
            server,
            servers,
            setup.trialRules(traffic.nanos(), traffic.warmUpNanos(), targetNanos));
    Source<Post> posts = traffic.at(server, stage);
    if (stage == Stage.SIGNING) {
      trial.sign(posts, setup.fleet(servers));
    } else {
      Fleet fleet = setup.peers(servers);
      double others = scaler.peersOthers(rate);
      PeerSigners.SigningRates signingRates =
          new PeerSigners.SigningRates(setup.batchNanos(others), others);
      trial.verify(
          new PeerSigners(posts, fleet, signingRates, setup.isRealTime(), scaler.rng),
          fleet,
          faults,
          scaler.rng);
    }
    afterTrial.run();
    return trial;
  }

  private long length(double messages, double rate, double copies) {
    double wanted = messages / rate;
    double least =
        Math.max(
            setup.isRealTime() ? 1 : 0.25,
            Math.max(5.0 * targetNanos, 30.0 * setup.slowestNanos()) / 1e9);
    if (faults.reordering() > 0) {
      least = Math.max(least, 10 * Links.HOLD_NANOS / 1e9);
    }
    double most =
        Math.min(MAX_TAKEN / rate, MAX_PLAYED / (Math.ceil(copies) * scaler.window.rate()));
    double seconds =
        Math.min(most, Math.max(least, Math.min(wanted, setup.isRealTime() ? 2 : 86_400)));
    // Always run for six of the slowest key operations, even if that exceeds the bounds on work.
    return (long) Math.max(seconds * 1e9, 6.0 * setup.slowestNanos() + 1e6);
  }
}
