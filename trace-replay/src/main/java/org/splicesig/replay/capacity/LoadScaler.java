package org.splicesig.replay.capacity;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.result.StreamChoice;
import org.splicesig.replay.run.ReplayFailure;
import org.splicesig.replay.traffic.Homes;
import org.splicesig.replay.traffic.IndexedTrace;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;
import org.splicesig.replay.traffic.StatelessRandom;
import org.splicesig.replay.traffic.Traffic;
import org.splicesig.replay.traffic.Window;

/** Relates the load of a whole fleet, in copies of a window, to that of its busiest server. */
public final class LoadScaler {
  private static final int SAMPLE = 50_000;

  /** A trial plays at most this many times the probed server's traffic, in a fleet of any size. */
  private static final int MAX_SHARE = 32;

  final Window window;
  final Homes homes;
  final StatelessRandom rng;
  final StreamChoice stream;
  private final IndexedTrace indexedTrace;
  private final Homes probed;
  private final ServerLoads one;
  private final ServerLoads many;
  private final double probedSigning;
  private final double probedVerifying;

  public LoadScaler(
      IndexedTrace indexedTrace,
      Homes homes,
      Window window,
      StreamChoice stream,
      StatelessRandom rng) {
    this.indexedTrace = indexedTrace;
    this.homes = homes;
    this.window = window;
    this.rng = rng;
    this.stream = stream;
    int servers = homes.servers();
    probed =
        homes.isRandom() && servers > MAX_SHARE
            ? Homes.around(indexedTrace, MAX_SHARE, servers - 1, rng)
            : homes;
    double copies = homes.isRandom() ? Math.ceil((double) SAMPLE / window.messages()) : 1;
    one = census(1, stream);
    many = copies == 1 ? one : census(copies, stream);
    Traffic sample = Traffic.once(indexedTrace, probed, window, copies, rng);
    probedSigning = probedShare(sample, Stage.SIGNING, stream);
    probedVerifying = probedShare(sample, Stage.VERIFYING, stream);
    if (many.total.received == 0 || probedSigning == 0 || probedVerifying == 0) {
      throw new ReplayFailure(
          "too few messages in the trace's busiest window go from one server to another to size"
              + " them; check the sender, recipient and conversation columns, or widen the window");
    }
  }

  private ServerLoads census(double copies, StreamChoice stream) {
    // The traffic has no end time, so a reader who logs in after the window is still counted.
    return new ServerLoads(
        new Traffic(indexedTrace, homes, window, copies, 1, Post.NEVER, false, rng), stream);
  }

  private double probedShare(Traffic sample, Stage stage, StreamChoice stream) {
    double taken = 0;
    Source<Post> posts = sample.at(server(stage), stage);
    for (Post post; (post = posts.next()) != null; ) {
      taken += stream == StreamChoice.SERVER ? post.to().length : 1;
    }
    return taken / (sample.copies() * window.messages());
  }

  /** Returns the server to probe: the busiest, or server 0 if users are assigned at random. */
  int server(Stage stage) {
    return homes.isRandom() ? 0 : one.busiest(stage);
  }

  /** Returns the mix of sizes, fan-out and waits that the busiest server has. */
  ServerLoads.Load mix(Stage stage) {
    return mix(server(stage));
  }

  ServerLoads.Load mix(int server) {
    return homes.isRandom() ? many.total : one.servers[server];
  }

  /**
   * Returns every server's messages a second under the fleet's load. With users assigned at random,
   * the others share evenly what the busiest leaves.
   */
  double[] serverRates(Stage stage, double fleetRate) {
    double[] rates = new double[homes.servers()];
    double busiest = serverRate(stage, fleetRate);
    double rest = Math.max(0, many.meanShare(stage) * rates.length * fleetRate - busiest);
    Arrays.setAll(rates, i -> homes.isRandom() ? rest / peers() : fleetRate * one.share(i, stage));
    rates[server(stage)] = busiest;
    return rates;
  }

  /** Returns how many servers store each message's proof, on average. */
  double holders() {
    return homes.isOneService() ? 1 : 1 + many.meanShare(Stage.VERIFYING) * homes.servers();
  }

  /** Returns how many servers one server sends to, and receives from. */
  int peers() {
    return Math.max(1, homes.servers() - 1);
  }

  /** Returns how many copies put this many messages a second on the probed queue. */
  double copies(Stage stage, double serverRate) {
    return serverRate / window.rate() / (stage == Stage.SIGNING ? probedSigning : probedVerifying);
  }

  /** Returns {@code nanos} of steady load from this many copies of the window. */
  Traffic sample(double copies, long nanos) {
    return new Traffic(indexedTrace, probed, window, copies, 1, nanos, true, rng);
  }

  /** Returns each peer's messages a second for other servers, given the probed server's rate. */
  double peersOthers(double received) {
    double signed = many.meanShare(Stage.SIGNING) * fleetRate(Stage.VERIFYING, received);
    return Math.max(0, signed - received / peers());
  }

  /** Returns the busiest queue's messages a second under the fleet's load. */
  double serverRate(Stage stage, double fleetRate) {
    return fleetRate * busiestShare(stage).applyAsDouble(Math.max(1, fleetRate / window.rate()));
  }

  /**
   * Returns the busiest queue's share of the load, as a function of the number of copies. With
   * users assigned at random, its excess over the mean shrinks with the square root of that number,
   * and tends to the expected maximum of one normal variable for each server.
   */
  private DoubleUnaryOperator busiestShare(Stage stage) {
    double most = one.share(one.busiest(stage), stage);
    if (!homes.isRandom()) {
      return copies -> most;
    }
    double mean = many.meanShare(stage);
    double lead = Math.max(0, most - mean);
    double normal = one.deviation(stage) * Math.sqrt(2 * Math.log(homes.servers()));
    return copies -> mean + Math.min(lead, normal + lead / Math.sqrt(copies)) / Math.sqrt(copies);
  }

  /** The inverse of {@link #serverRate}. */
  double fleetRate(Stage stage, double serverRate) {
    DoubleUnaryOperator share = busiestShare(stage);
    double low = 0;
    double high = serverRate / many.meanShare(stage);
    for (int i = 0; i < 50; i++) {
      double middle = (low + high) / 2;
      if (middle * share.applyAsDouble(Math.max(1, middle / window.rate())) < serverRate) {
        low = middle;
      } else {
        high = middle;
      }
    }
    return high;
  }
}
