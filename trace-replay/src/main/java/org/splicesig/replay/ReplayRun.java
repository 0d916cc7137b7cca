package org.splicesig.replay;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleConsumer;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.grpc.SplicesigClient;
import org.splicesig.replay.result.Replay;
import org.splicesig.replay.result.Run;
import org.splicesig.replay.run.Arrival;
import org.splicesig.replay.run.EmbeddedEndpoints;
import org.splicesig.replay.run.Endpoints;
import org.splicesig.replay.run.Fleet;
import org.splicesig.replay.run.Links;
import org.splicesig.replay.run.Meter;
import org.splicesig.replay.run.ModeSetup;
import org.splicesig.replay.run.RealTime;
import org.splicesig.replay.run.RemoteEndpoints;
import org.splicesig.replay.run.ReplayFailure;
import org.splicesig.replay.run.SealLimits;
import org.splicesig.replay.run.SignedPost;
import org.splicesig.replay.run.SignedPostFile;
import org.splicesig.replay.run.VirtualSigning;
import org.splicesig.replay.run.VirtualVerifying;
import org.splicesig.replay.traffic.Homes;
import org.splicesig.replay.traffic.IndexedTrace;
import org.splicesig.replay.traffic.Post;
import org.splicesig.replay.traffic.Source;
import org.splicesig.replay.traffic.StatelessRandom;
import org.splicesig.replay.traffic.Traffic;
import org.splicesig.replay.traffic.Window;

/** One replay of a whole fleet's traffic. */
final class ReplayRun {
  private static final double MINUTE = 60e9;

  /** In real time, signing and verifying run in turn, and each takes the trace's length. */
  private static final int STAGES = 2;

  private static final int SERVICE_PATIENCE = 10;
  private static final long STEADY_NANOS = 30_000_000_000L;
  private static final double MAX_COPIES_AT_ONCE = 2e6;

  private final Scenario scenario;
  private final Traffic traffic;
  private final BasisBuilder basisBuilder;
  private final DoubleConsumer progress;
  private final int servers;
  private int passes = 1;
  private int passed;

  ReplayRun(IndexedTrace indexedTrace, Homes homes, Scenario scenario, DoubleConsumer progress)
      throws IOException {
    this.scenario = scenario;
    this.progress = progress;
    servers = homes.servers();
    basisBuilder = new BasisBuilder(indexedTrace, homes, scenario);
    traffic =
        scenario.load == null
            ? whole(indexedTrace, homes)
            : steady(indexedTrace, homes, scenario.load);
    if (servers > Scenario.DEFAULT_SERVERS) {
      basisBuilder.note(
          "To fit one heap, the %,d servers have shorter epochs and smaller caches than the"
              + " defaults. That shortens splices, and may cost a few more checks.",
          servers);
    }
  }

  private Traffic whole(IndexedTrace indexedTrace, Homes homes) {
    Window whole = Window.whole(indexedTrace);
    double nanos =
        Math.min((double) scenario.durationNanos, Math.floor(whole.nanos() / scenario.speed) + 1);
    if (nanos > Ranges.CENTURY.toNanos()) {
      throw new ReplayFailure("the replay would last over a hundred years; give it a --duration");
    }
    Traffic played =
        new Traffic(
            indexedTrace,
            homes,
            whole,
            scenario.copies,
            scenario.speed,
            (long) nanos,
            false,
            new StatelessRandom(scenario.seed));
    if (scenario.copies > 1) {
      basisBuilder.note(
          "%,d copies play at once, each with new ids and shifted by up to an hour.",
          scenario.copies);
    }
    if (scenario.speed != 1) {
      basisBuilder.note(
          "The trace plays at %s times its speed. That changes its locality; copies would not.",
          Ranges.plain(scenario.speed));
    }
    if (nanos < whole.nanos() / scenario.speed) {
      basisBuilder.note("Only the first %s is played.", Ranges.time(nanos));
    }
    return played;
  }

  private Traffic steady(IndexedTrace indexedTrace, Homes homes, Goal goal) throws IOException {
    TargetLoad load = TargetLoad.of(indexedTrace, goal);
    long asked = scenario.durationNanos == Long.MAX_VALUE ? STEADY_NANOS : scenario.durationNanos;
    // The copies play slices of this length. Were it a round number, the messages on the ticks of a
    // coarse clock would all fall together.
    long nanos = (long) (asked * (1 - 1 / (50 * Math.PI)));
    double copies = load.rate() / load.window().rate();
    if (Math.min(copies, load.rate() * nanos / 1e9) > MAX_COPIES_AT_ONCE) {
      throw new ReplayFailure(
          "that load is over two million copies of the trace's busiest window; lower it, or"
              + " shorten the --duration or the --window");
    }
    basisBuilder.note(
        "Copies of the trace's busiest %s make a steady %,.1f messages a second, and every reader"
            + " looks in three times.",
        Ranges.time((double) load.window().nanos()), load.rate());
    return new Traffic(
        indexedTrace,
        homes,
        load.window(),
        copies,
        1,
        nanos,
        true,
        new StatelessRandom(scenario.seed));
  }

  Replay embedded(ScenarioKeys keys) throws IOException {
    boolean realTime = choosesRealTime(keys.sealLimits());
    passes = scenario.modes.size() * (realTime ? STAGES : 1);
    List<Run> runs = new ArrayList<>();
    for (SignMode mode : scenario.modes) {
      ModeSetup setup = keys.setup(mode, realTime);
      Meter meter = new Meter(setup.replayRules(traffic.nanos()), servers, traffic.homes()::name);
      Fleet fleet = setup.fleet(servers);
      if (realTime) {
        try (Endpoints all =
            new EmbeddedEndpoints(
                fleet, IntStream.range(0, servers), IntStream.range(0, servers))) {
          inRealTime(all, setup.listNanos(), meter);
        }
      } else {
        Source<SignedPost> signedPosts =
            new VirtualSigning(tracked(traffic.all(), Post::at), fleet, servers, meter);
        new VirtualVerifying(fleet, servers, meter).run(links(signedPosts, meter));
      }
      noteRoom(mode, meter);
      runs.add(meter.run(mode, keys.algorithm(), realTime, true));
    }
    if (realTime) {
      basisBuilder.note(
          "All %d servers share this machine's %d cores. They sign first, and then verify what was"
              + " signed, so that no verifier pays for its peers' signing.",
          servers, Runtime.getRuntime().availableProcessors());
    }
    if (realTime && scenario.hasOutsideSealer()) {
      basisBuilder.note(
          "The one sealer seals for all %d servers, so they share its capacity.", servers);
    }
    return new Replay(basisBuilder.embedded(keys, realTime), List.copyOf(runs));
  }

  /** Returns about how long one mode takes in real time. */
  private double realNanos(SealLimits sealLimits) {
    double seal = sealLimits.latencyNanos() + 1e9 / sealLimits.sealsPerSecond();
    return STAGES * (traffic.nanos() + seal) + scenario.faults.delayNanos();
  }

  private boolean choosesRealTime(SealLimits sealLimits) {
    if (scenario.virtualTime != null) {
      return !scenario.virtualTime;
    }
    double nanos = realNanos(sealLimits) * scenario.modes.size();
    if (nanos > MINUTE) {
      basisBuilder.note("Time is virtual, since real time would take %s.", Ranges.time(nanos));
    }
    return nanos <= MINUTE
        && !scenario.givesCosts()
        && scenario.service == null
        && servers <= Replayer.MAX_REAL_SERVERS;
  }

  Replay remote(SplicesigClient client, @Nullable String keyName) throws IOException {
    double nanos = realNanos(SealLimits.LOCAL);
    if (scenario.virtualTime == null && nanos > MINUTE) {
      throw new ReplayFailure(
          "a service is used in real time, which would take "
              + Ranges.time(nanos)
              + "; shorten that with --duration, --max-gap or --speed, or confirm it with --real-time");
    }
    passes = STAGES;
    Meter.Rules rules = Meter.Rules.replay(traffic.nanos(), 0, SERVICE_PATIENCE);
    Meter meter = new Meter(rules, servers, traffic.homes()::name);
    try (RemoteEndpoints service = new RemoteEndpoints(client, keyName)) {
      inRealTime(service, scenario.bundles ? ModeSetup.listNanos(SealLimits.LOCAL) : 0, meter);
      noteRoom(service.mode(), meter);
      basisBuilder.measured.add("every count, size and latency, against the service");
      basisBuilder.note(
          "The service signs for all %d servers with one key, and then verifies for them all, so"
              + " they share batches and checks. The client checks the hashes, and sends the service"
              + " only one message of each head in a frame. The mode is read from its signatures.",
          servers);
      return new Replay(
          basisBuilder.basis(true),
          List.of(meter.run(service.mode(), service.algorithm(), true, false)));
    }
  }

  private void inRealTime(Endpoints endpoints, long listNanos, Meter meter) throws IOException {
    try (SignedPostFile recording = new SignedPostFile()) {
      RealTime.sign(
          tracked(traffic.all(), Post::at),
          endpoints,
          scenario.streamChoice(),
          listNanos,
          meter,
          recording::add);
      RealTime.verify(tracked(links(recording.play(), meter), Arrival::at), endpoints, meter);
    }
  }

  private Source<Arrival> links(Source<SignedPost> signedPosts, Meter meter) {
    return new Links(signedPosts, scenario.faults, traffic.rng(), meter);
  }

  private void noteRoom(SignMode mode, Meter meter) {
    if (meter.forcedForRoom() > 0) {
      basisBuilder.note(
          "In %s mode, %,d deferred messages were verified before a reader came, to bound the backlog.",
          mode.name().toLowerCase(Locale.ROOT), meter.forcedForRoom());
    }
  }

  private <T> Source<T> tracked(Source<T> source, ToLongFunction<T> time) {
    int pass = passed++;
    return () -> {
      T item = source.next();
      double done =
          item == null ? 1 : Math.min(1, (double) time.applyAsLong(item) / traffic.nanos());
      progress.accept((pass + done) / passes);
      return item;
    };
  }
}
