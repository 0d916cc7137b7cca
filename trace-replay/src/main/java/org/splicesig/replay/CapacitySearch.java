package org.splicesig.replay;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.DoubleConsumer;
import org.splicesig.SignMode;
import org.splicesig.replay.capacity.LoadScaler;
import org.splicesig.replay.capacity.Prober;
import org.splicesig.replay.capacity.Sizer;
import org.splicesig.replay.capacity.TrialSamples;
import org.splicesig.replay.result.Basis;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.run.ModeSetup;
import org.splicesig.replay.run.SealLimits;
import org.splicesig.replay.traffic.Homes;
import org.splicesig.replay.traffic.IndexedTrace;
import org.splicesig.replay.traffic.StatelessRandom;
import org.splicesig.replay.traffic.Window;

/** One capacity search, over plain signatures and every mode. */
final class CapacitySearch {
  private static final int USUAL_TRIALS = 22;

  private final Scenario scenario;
  private final Goal goal;
  private final BasisBuilder basisBuilder;
  private final TargetLoad load;
  private final LoadScaler scaler;
  private final DoubleConsumer progress;
  private final List<Capacity.Mode> modes = new ArrayList<>();
  private int trials;

  CapacitySearch(
      IndexedTrace indexedTrace, Homes homes, Scenario scenario, Goal goal, DoubleConsumer progress)
      throws IOException {
    this.scenario = scenario;
    this.goal = goal;
    this.progress = progress;
    basisBuilder = new BasisBuilder(indexedTrace, homes, scenario);
    load = TargetLoad.of(indexedTrace, goal);
    scaler =
        new LoadScaler(
            indexedTrace,
            homes,
            load.window(),
            scenario.streamChoice(),
            new StatelessRandom(scenario.seed));
  }

  Capacity run(ScenarioKeys keys) {
    boolean realTime = Boolean.FALSE.equals(scenario.virtualTime);
    Capacity.Target target = target(keys.sealLimits());
    Sizer sizer = new Sizer(scaler, load.shape(), target, goal.headroom(), goal.coresPerReplica());
    Prober.Conditions conditions =
        new Prober.Conditions(
            new TrialSamples(scaler),
            scenario.faults,
            goal.p99().toNanos(),
            scenario.sample,
            this::tried);
    for (SignMode mode : scenario.modes) {
      trials = 0;
      Prober prober = new Prober(conditions, keys.setup(mode, realTime), false);
      Capacity.Curve signing = prober.curve(Stage.SIGNING);
      Capacity.Curve verifying = prober.curve(Stage.VERIFYING);
      modes.add(new Capacity.Mode(mode, keys.algorithm(), signing, verifying, sizer.size(prober)));
    }
    ModeSetup plain = keys.plain();
    Window window = load.window();
    return new Capacity(
        basis(keys, realTime),
        goal.p99().toNanos() / 1e6,
        new Capacity.Window(window.start() / 1e9, window.nanos() / 1e9, window.messages()),
        target,
        List.copyOf(modes),
        // A group signs nothing but the next head of a history.
        scenario.hasOutsideSealer() ? null : sizer.size(new Prober(conditions, plain, true)),
        sizer.oneCallEach(target.meanRate(), plain.sealBytes()),
        sizer.oneCallEach(target.rate(), plain.sealBytes()));
  }

  private Capacity.Target target(SealLimits limits) {
    return new Capacity.Target(
        load.rate(),
        load.rate() / load.shape().peakRate(),
        load.rate() * load.shape().meanShare(),
        scenario.service != null,
        scenario.bundles,
        limits.isRemote() || Double.isFinite(limits.sealsPerSecond()) || goal.sealPrice() != null,
        !scenario.namesModes,
        limits.sealsPerSecond(),
        goal.sealPrice(),
        goal.storagePrice());
  }

  private Basis basis(ScenarioKeys keys, boolean realTime) {
    basisBuilder.modelled.add("the peers, and the fleet's load, from one server's");
    basisBuilder.modelled.add(
        "the sizing, in virtual time, which takes the load to divide evenly among cores");
    basisBuilder.modelled.add("a month, as 30 days that rise and fall as the trace does");
    if (!scenario.hasOutsideSealer()) {
      basisBuilder.modelled.add("plain signatures, at the cost of their seals, checks and hashes");
    }
    basisBuilder.note(
        "In a trial, every reader looks in three times. So deferred checks are paid for, and a"
            + " spliced verifier may do somewhat better.");
    if (realTime) {
      basisBuilder.timed = "each load tried for the peak rates";
      basisBuilder.measured.addAll(keys.costs(true));
      basisBuilder.note(
          "In real time, the thread that submits also hashes, beside the queue's one thread.");
    }
    if (realTime && scenario.hasOutsideSealer()) {
      basisBuilder.modelled.add(
          "the peers' seals, as stand-ins that each cost a real seal's check");
    }
    return basisBuilder.embedded(keys, realTime);
  }

  private void tried() {
    double done = modes.size() + Math.min(1, (double) ++trials / USUAL_TRIALS);
    progress.accept(Math.min(1, done / scenario.modes.size()));
  }
}
