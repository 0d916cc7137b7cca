package org.splicesig.benchmarks.paper;

import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.splicesig.SignMode;
import org.splicesig.keys.Algorithm;
import org.splicesig.keys.SigningKey;
import org.splicesig.replay.capacity.PeakSearch;
import org.splicesig.replay.capacity.QueueTrial;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.result.StreamChoice;
import org.splicesig.replay.run.Calibration;
import org.splicesig.replay.run.Fleet;
import org.splicesig.replay.run.Links;
import org.splicesig.replay.run.ModeSetup;
import org.splicesig.replay.run.PeerSigners;
import org.splicesig.replay.run.QueueCosts;
import org.splicesig.replay.run.SealLimits;
import org.splicesig.replay.run.SignedPost;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;
import org.splicesig.replay.traffic.StatelessRandom;

/**
 * The paper's Tables 3 and 4: one queue in real time, fed evenly at 80% of the rate that overloads
 * it. All messages are of one stream.
 */
final class PeakRates {
  private static final List<Algorithm> KEYS = List.of(Algorithm.RSA_2048, Algorithm.DSA_2048);
  private static final double SECONDS = 2;

  /** Each message costs a real seal, so all trials reuse these, each with a new verifier. */
  private static final int MOST_LETTERS = 60_000;

  private static final int[] TO = {0};
  private static final long[] AT_ONCE = {0};
  private static final StatelessRandom DICE = new StatelessRandom(1);

  private PeakRates() {}

  static void signing() {
    Paper.heading("Key", "Mode", "Messages a second", "Mean latency, ms", "Mean batch");
    for (Algorithm algorithm : KEYS) {
      for (SignMode mode : SignMode.values()) {
        ModeSetup setup = setup(algorithm, mode);
        DoubleFunction<QueueTrial> signAt =
            rate -> {
              QueueTrial trial = trial(setup, Stage.SIGNING, SECONDS);
              trial.sign(posts((long) (rate * SECONDS), rate), setup.fleet(2));
              return trial;
            };
        Steady run = belowPeak(mode == SignMode.SIMPLE ? 1e9 / setup.costs().seal() : 4e5, signAt);
        QueueTrial trial = run.trial;
        double batch = (double) trial.meter().signatures.total() / trial.meter().seals.total();
        Paper.row(algorithm, mode, run.rate, trial.latency().mean(), batch);
      }
    }
  }

  /** Each message has a batch of its own, and is forced on arrival. */
  static void verifying() {
    Paper.heading("Key", "Mode", "Messages a second", "Mean latency, ms", "Messages a check");
    for (Algorithm algorithm : KEYS) {
      for (SignMode mode : SignMode.values()) {
        ModeSetup setup = setup(algorithm, mode);
        double checksPerSecond = 1e9 / setup.costs().check();
        long count = mode == SignMode.SPLICED ? MOST_LETTERS : (long) (SECONDS * checksPerSecond);
        Fleet fleet = setup.fleet(2);
        List<SignedPost> signedPosts = new ArrayList<>();
        Source<SignedPost> peer =
            new PeerSigners(posts(count, 1), fleet, new PeerSigners.SigningRates(1, 0), true, DICE);
        for (SignedPost signedPost; (signedPost = peer.next()) != null; ) {
          signedPosts.add(signedPost);
        }
        DoubleFunction<QueueTrial> verifyAt =
            rate -> {
              long played = Math.min(count, (long) (rate * SECONDS));
              QueueTrial trial = trial(setup, Stage.VERIFYING, played / rate);
              trial.verify(retimed(signedPosts, played, rate), fleet, Links.Faults.NONE, DICE);
              return trial;
            };
        Steady run = belowPeak(checksPerSecond, verifyAt);
        QueueTrial trial = run.trial;
        double each = (double) trial.meter().deliveries.total() / trial.meter().checks.total();
        Paper.row(algorithm, mode, run.rate, trial.latency().mean(), each);
      }
    }
  }

  private static ModeSetup setup(Algorithm algorithm, SignMode mode) {
    SigningKey key = SigningKey.generate(algorithm);
    int sealBytes = Calibration.sealBytes(key);
    QueueCosts basic =
        QueueCosts.counted(Calibration.seal(key), Calibration.check(key), Calibration.hash());
    QueueCosts costs = Calibration.queues(basic, mode, StreamChoice.CONVERSATION, false, sealBytes);
    return new ModeSetup(
        mode, StreamChoice.CONVERSATION, SealLimits.LOCAL, sealBytes, costs, s -> key, s -> key);
  }

  private static QueueTrial trial(ModeSetup setup, Stage stage, double seconds) {
    int server = stage == Stage.SIGNING ? 1 : 0;
    return QueueTrial.of(
        setup, stage, server, 2, setup.trialRules((long) (seconds * 1e9), 0, 0, 0));
  }

  private record Steady(double rate, QueueTrial trial) {}

  private static Steady belowPeak(double guess, DoubleFunction<QueueTrial> at) {
    // Count a rate as overload only if it fails twice: another process can cause one failure.
    double peak =
        PeakSearch.peak(
            guess, rate -> Stream.of(rate, rate).anyMatch(r -> !at.apply(r).overloaded()));
    // The peak may be an overestimate, so lower the rate until a trial holds it.
    for (double rate = 0.8 * peak; rate > 0.01 * peak; rate *= 0.9) {
      QueueTrial trial = at.apply(rate);
      if (!trial.overloaded()) {
        return new Steady(rate, trial);
      }
    }
    throw new IllegalStateException("the machine is too busy to hold any rate");
  }

  private static Source<Post> posts(long count, double rate) {
    return Source.of(
        LongStream.range(0, count)
            .mapToObj(i -> new Post((long) (i * 1e9 / rate), i, 1, 0, 100, TO, AT_ONCE))
            .toList());
  }

  private static Source<SignedPost> retimed(List<SignedPost> signedPosts, long count, double rate) {
    return Source.of(
        signedPosts.stream()
            .limit(count)
            .map(
                old ->
                    new SignedPost(
                        (long) (old.post().id() * 1e9 / rate), old.post(), old.signature(), null))
            .toList());
  }
}
