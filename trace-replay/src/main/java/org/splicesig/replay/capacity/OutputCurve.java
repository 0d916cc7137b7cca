package org.splicesig.replay.capacity;

import java.util.ArrayList;
import java.util.List;

/**
 * What a signing core makes at any load up to the busiest's, for quieter servers and hours. It is
 * tried at each quarter of the load before, as far down as is needed, and interpolated in between.
 */
final class OutputCurve {
  private static final double STEP = 4;

  /**
   * Lighter loads are taken to batch as the lightest tried does, once a step changes this little.
   */
  private static final double SETTLED = 1.05;

  private final Prober prober;
  private final double top;
  private final List<Prober.Output> steps = new ArrayList<>();
  private boolean settled;

  OutputCurve(Prober prober, double top) {
    this.prober = prober;
    this.top = top;
    steps.add(prober.output(top, prober.conditions.sample()));
    settled = !prober.setup.batches() && !prober.setup.bundles();
  }

  Prober.Output at(double rate) {
    double depth = Math.max(0, Math.log(top / rate) / Math.log(STEP));
    Prober.Output above = step((int) depth);
    Prober.Output below = step((int) Math.ceil(depth));
    double part = depth % 1;
    return new Prober.Output(
        above.seals() * Math.pow(below.seals() / above.seals(), part),
        above.bytes() * Math.pow(below.bytes() / above.bytes(), part));
  }

  private Prober.Output step(int depth) {
    while (steps.size() <= depth && !settled) {
      double rate = top / Math.pow(STEP, steps.size());
      Prober.Output last = steps.get(steps.size() - 1);
      Prober.Output next = prober.output(rate, prober.conditions.sample() / 4);
      if (next.seals() > 0) {
        steps.add(next);
      }
      settled = next.seals() < SETTLED * last.seals() || rate < 0.001;
    }
    return steps.get(Math.min(depth, steps.size() - 1));
  }
}
