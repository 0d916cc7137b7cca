package org.splicesig.benchmarks.paper;

import static org.splicesig.benchmarks.Quantiles.median;
import static org.splicesig.benchmarks.Quantiles.quantile;

import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.splicesig.SignMode;
import org.splicesig.replay.Goal;
import org.splicesig.replay.Replayer;
import org.splicesig.replay.Scenario;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.trace.WaveTrace;

/** Compares peak rates in virtual time and in real time, on the default trace and settings. */
final class VirtualTimeCheck {
  private static final int RUNS = 5;
  private static final Goal GOAL = Goal.of(Duration.ofMillis(50));

  private record Pair(Capacity.Mode virtual, Capacity.Mode real) {}

  private VirtualTimeCheck() {}

  static void run(SignMode mode) throws IOException {
    Trace trace = WaveTrace.of(10_000, Duration.ofMinutes(10), 1);
    Paper.heading("Mode", "Peak of", "Virtual", "Real", "Median ratio", "Least", "Most");
    List<Pair> pairs = new ArrayList<>();
    for (int run = 0; run < RUNS; run++) {
      pairs.add(new Pair(peak(trace, mode, true), peak(trace, mode, false)));
    }
    row(mode, "the fleet", pairs, Capacity.Mode::peakRate);
    row(mode, "one signer", pairs, found -> found.signing().peakServerRate());
    row(mode, "one verifier", pairs, found -> found.verifying().peakServerRate());
  }

  /** Runs one capacity search, with a new calibration of the costs. */
  private static Capacity.Mode peak(Trace trace, SignMode mode, boolean virtual)
      throws IOException {
    return Replayer.of(trace, new Scenario().modes(List.of(mode)).virtualTime(virtual))
        .capacity(GOAL, done -> {})
        .modes()
        .get(0);
  }

  private static void row(
      SignMode mode, String what, List<Pair> pairs, ToDoubleFunction<Capacity.Mode> rate) {
    double[] virtual = figures(pairs, pair -> rate.applyAsDouble(pair.virtual));
    double[] real = figures(pairs, pair -> rate.applyAsDouble(pair.real));
    double[] ratios =
        figures(pairs, pair -> rate.applyAsDouble(pair.virtual) / rate.applyAsDouble(pair.real));
    Paper.row(
        mode,
        what,
        median(virtual),
        median(real),
        median(ratios),
        quantile(ratios, 0),
        quantile(ratios, 1));
  }

  private static double[] figures(List<Pair> pairs, ToDoubleFunction<Pair> figure) {
    return pairs.stream().mapToDouble(figure).toArray();
  }
}
