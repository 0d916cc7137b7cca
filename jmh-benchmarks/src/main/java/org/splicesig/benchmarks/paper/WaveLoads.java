package org.splicesig.benchmarks.paper;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.splicesig.SignMode;
import org.splicesig.replay.capacity.QueueTrial;
import org.splicesig.replay.result.Run;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.result.StreamChoice;
import org.splicesig.replay.run.Fleet;
import org.splicesig.replay.run.Links;
import org.splicesig.replay.run.ModeSetup;
import org.splicesig.replay.run.PeerSigners;
import org.splicesig.replay.run.QueueCosts;
import org.splicesig.replay.run.SealLimits;
import org.splicesig.replay.trace.WaveTrace;
import org.splicesig.replay.traffic.Homes;
import org.splicesig.replay.traffic.IndexedTrace;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;
import org.splicesig.replay.traffic.StatelessRandom;
import org.splicesig.replay.traffic.Traffic;
import org.splicesig.replay.traffic.Window;

/**
 * The paper's Table 7: an hour of one server's verifying, in virtual time at Table 1's costs. The
 * server has an eighth of the users, and the rest sign on 65 peers.
 */
final class WaveLoads {
  private record Key(String name, int sealBytes, QueueCosts costs, long batchNanos) {}

  private static final double HASH = 1_250;
  private static final List<Key> KEYS =
      List.of(
          new Key("DSA", 46, QueueCosts.counted(868_000, 1_720_000, HASH), 5_000_000),
          new Key("RSA", 256, QueueCosts.counted(10_000_000, 276_000, HASH), 60_000_000));

  /** Table 6: the messages that the server receives at 8, 16 and 32 copies of the paper's trace. */
  private static final double[] LOADS = {2.16e6, 4.18e6, 9.01e6};

  private static final int USERS = 47_000;
  private static final int SHARE = 8;
  private static final int PEERS = 65;

  /** Messages a second: in the paper's range of 1,000 to 12,000, and 16 in a 5 ms batch. */
  private static final double PEER_RATE = 3_200;

  private static final StatelessRandom DICE = new StatelessRandom(1);

  private WaveLoads() {}

  static void run(String... keyNames) throws IOException {
    IndexedTrace indexedTrace =
        new IndexedTrace(WaveTrace.of(USERS, Duration.ofHours(1), DICE.seed()), Long.MAX_VALUE);
    Homes homes = Homes.around(indexedTrace, SHARE, PEERS, DICE);
    long received = 0;
    long online = 0;
    Source<Post> sample =
        Traffic.once(indexedTrace, homes, Window.whole(indexedTrace), SHARE, DICE)
            .at(0, Stage.VERIFYING);
    for (Post post; (post = sample.next()) != null; received++) {
      online += post.neededAt()[0] <= post.at() ? 1 : 0;
    }
    System.out.println(100 * online / received + "% of messages find a reader online.\n");
    Paper.heading(
        "Key",
        "Mode",
        "Stream",
        "Messages",
        "Forced",
        "Checks",
        "Checks per forced",
        "Mean latency, ms",
        "p99, ms",
        "Overloaded");
    for (Key key : KEYS.stream().filter(k -> List.of(keyNames).contains(k.name)).toList()) {
      for (double load : LOADS) {
        Traffic traffic =
            Traffic.once(
                indexedTrace, homes, Window.whole(indexedTrace), load * SHARE / received, DICE);
        // RSA's rows are only those that the paper gives, to save time.
        boolean all = key.name.equals("DSA");
        if (all || load < LOADS[2]) {
          verify(traffic, key, SignMode.MERKLE, StreamChoice.CONVERSATION);
        }
        if (all || load > LOADS[0]) {
          verify(traffic, key, SignMode.SPLICED, StreamChoice.CONVERSATION);
        }
        if (all) {
          verify(traffic, key, SignMode.SPLICED, StreamChoice.SERVER);
        }
      }
    }
  }

  private static void verify(Traffic traffic, Key key, SignMode mode, StreamChoice stream) {
    ModeSetup setup =
        new ModeSetup(mode, stream, SealLimits.LOCAL, key.sealBytes, key.costs, null, null);
    Fleet fleet = setup.fleet(PEERS + 1);
    PeerSigners peers =
        new PeerSigners(
            traffic.at(0, Stage.VERIFYING),
            fleet,
            new PeerSigners.SigningRates(key.batchNanos, PEER_RATE),
            false,
            DICE);
    QueueTrial trial =
        QueueTrial.of(setup, Stage.VERIFYING, 0, PEERS + 1, setup.replayRules(traffic.nanos()));
    trial.verify(peers, fleet, Links.Faults.NONE, DICE);
    Run run = trial.meter().run(mode, key.name, false, true);
    double checks = (double) trial.meter().checks.total();
    Run.Overload overload = run.overload();
    Paper.row(
        key.name,
        mode,
        mode == SignMode.MERKLE ? "" : stream,
        (double) run.deliveries(),
        (double) run.forced(),
        checks,
        checks / run.forced(),
        run.latency().mean(),
        run.latency().p99(),
        overload == null
            ? "no"
            : "at "
                + Math.round(overload.seconds())
                + " s"
                + (overload.cutShort() ? ", stopped at " + Math.round(run.seconds()) + " s" : ""));
  }
}
