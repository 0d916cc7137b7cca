package org.splicesig.replay;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleConsumer;
import org.splicesig.SignMode;
import org.splicesig.replay.capacity.LoadScaler;
import org.splicesig.replay.capacity.Prober;
import org.splicesig.replay.capacity.Sizer;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.traffic.Homes;
import org.splicesig.replay.traffic.IndexedTrace;
import org.splicesig.replay.traffic.StatelessRandom;
import org.splicesig.replay.traffic.Window;

/** One capacity search, over every mode. */
final class CapacitySearch {
  private static final List<Duration> WINDOWS =
      List.of(
          Duration.ofMinutes(1), Duration.ofMinutes(10), Duration.ofHours(1), Duration.ofDays(1));

  /** A window with fewer messages might represent only a conversation or two. */
  private static final int MIN_WINDOW_MESSAGES = 500;

  private static final int USUAL_TRIALS = 22;

  private final Scenario scenario;
  private final Goal goal;
  private final BasisBuilder basisBuilder;
  private final Window window;
  private final LoadScaler scaler;
  private final DoubleConsumer progress;
  private final List<Capacity.Mode> modes = new ArrayList<>();
  private int trials;

  CapacitySearch(
      IndexedTrace indexedTrace,
      Homes homes,
      Scenario scenario,
      Goal goal,
      DoubleConsumer progress) {
    this.scenario = scenario;
    this.goal = goal;
    this.progress = progress;
    basisBuilder = new BasisBuilder(indexedTrace, homes, scenario);
    window = window(indexedTrace, goal.window() == null ? WINDOWS : List.of(goal.window()));
    scaler =
        new LoadScaler(
            indexedTrace, homes, window, scenario.stream, new StatelessRandom(scenario.seed));
  }

  private static Window window(IndexedTrace indexedTrace, List<Duration> lengths) {
    Window window = Window.busiest(indexedTrace, lengths.get(0).toNanos());
    for (int i = 1; i < lengths.size() && window.messages() < MIN_WINDOW_MESSAGES; i++) {
      window = Window.busiest(indexedTrace, lengths.get(i).toNanos());
    }
    return window;
  }

  Capacity run(ScenarioKeys keys) {
    boolean realTime = Boolean.FALSE.equals(scenario.virtualTime);
    for (SignMode mode : scenario.modes) {
      trials = 0;
      Prober prober =
          new Prober(
              scaler,
              keys.setup(mode, realTime),
              scenario.faults,
              goal.p99().toNanos(),
              scenario.sample,
              this::tried);
      Capacity.Curve signing = prober.curve(Stage.SIGNING);
      Capacity.Curve verifying = prober.curve(Stage.VERIFYING);
      Double rate = goal.targetRate();
      Capacity.Sizing sizing =
          rate == null || signing.peakRate() == 0 || verifying.peakRate() == 0
              ? null
              : new Sizer(scaler, rate, goal.headroom(), goal.coresPerReplica())
                  .size(prober, signing, verifying);
      if (sizing != null
          && sizing.signingCores() > 1
          && sizing.sealsPerSecond() > keys.sealLimits().sealsPerSecond()) {
        basisBuilder.note(
            "The sizing in %s mode goes over the cap on seals, with %,.0f a second: each of its %,d"
                + " signing cores was given the whole cap.",
            mode.name().toLowerCase(Locale.ROOT), sizing.sealsPerSecond(), sizing.signingCores());
      }
      modes.add(new Capacity.Mode(mode, keys.algorithm(), signing, verifying, sizing));
    }
    basisBuilder.modelled.add("the peers, and the fleet's load, from one server's");
    basisBuilder.note(
        "A trial is about %,d deliveries long, and every reader looks in three times during it. So"
            + " deferred checks are paid for, and a spliced verifier may do somewhat better.",
        scenario.sample);
    if (realTime) {
      basisBuilder.note(
          "In real time, the thread that submits also hashes, beside the queue's one thread.");
    }
    if (realTime && scenario.hasOutsideSealer()) {
      basisBuilder.modelled.add(
          "the peers' seals, as stand-ins that each cost a real seal's check");
    }
    if (goal.targetRate() != null) {
      basisBuilder.modelled.add("the sizing, which takes the load to divide evenly among cores");
    }
    return new Capacity(
        basisBuilder.embedded(keys, realTime),
        goal.p99().toNanos() / 1e6,
        new Capacity.Window(window.start() / 1e9, window.nanos() / 1e9, window.messages()),
        List.copyOf(modes));
  }

  private void tried() {
    progress.accept(
        (modes.size() + Math.min(1, (double) ++trials / USUAL_TRIALS)) / scenario.modes.size());
  }
}
