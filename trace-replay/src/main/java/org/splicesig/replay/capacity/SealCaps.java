package org.splicesig.replay.capacity;

import java.math.BigDecimal;
import java.math.MathContext;
import java.math.RoundingMode;
import org.splicesig.replay.run.QueueCosts;

/**
 * Chooses caps on a queue's seals. Each has at most two significant digits, so that it can be
 * typed.
 */
final class SealCaps {
  static final double LEAST = 0.01;
  private static final double MOST = 1e9;

  /** An advised cap leaves this share of the latency target for pauses, which are not modelled. */
  private static final double PAUSES = 0.1;

  private SealCaps() {}

  /** Returns the lowest cap under which a core signs this rate in time, or infinity. */
  static double lowest(Prober prober, double rate) {
    double guess =
        prober.setup.batches()
            ? 1e9 / prober.setup.longestSealInterval((double) prober.conditions.targetNanos(), rate)
            : 1.25 * rate;
    double interval =
        PeakSearch.peak(
            1 / (guess > 0 ? guess : rate), seconds -> prober.signs(rate, up(1 / seconds)));
    if (interval == 0) {
      return Double.POSITIVE_INFINITY;
    }
    double cap = up(1 / interval);
    while (cap > LEAST && prober.signs(rate, below(cap))) {
      cap = below(cap);
    }
    return cap;
  }

  /** Returns the cap to advise for a queue that batches, from {@code lowest} to {@code most}. */
  static double advised(Prober prober, double rate, double lowest, double most) {
    double target = (double) prober.conditions.targetNanos();
    double interval =
        Math.max(
            prober.setup.longestSealInterval((1 - PAUSES) * target, rate),
            prober.setup.longestSealInterval(target, rate) / 2);
    double cap = Math.min(most, Math.max(lowest, up(1e9 / interval)));
    return prober.signs(rate, cap) ? cap : lowest;
  }

  /**
   * Returns a cap under which checking all its peers' seals takes a quarter of a verifier's core.
   */
  static double sparingVerifiers(QueueCosts costs, int peers) {
    double cap = 0.25e9 / peers / (costs.check() + costs.verifyHead());
    return round(Math.max(LEAST, Math.min(MOST, cap)), 1, RoundingMode.DOWN);
  }

  /** Returns each queue's share of a key's cap. */
  static double share(double cap, long queues) {
    return Double.isFinite(cap)
        ? BigDecimal.valueOf(cap)
            .divide(BigDecimal.valueOf(queues), new MathContext(6, RoundingMode.DOWN))
            .doubleValue()
        : cap;
  }

  /** Returns the cap on a key whose queues each have this one. */
  static double total(double cap, long queues) {
    return BigDecimal.valueOf(cap).multiply(BigDecimal.valueOf(queues)).doubleValue();
  }

  private static double below(double cap) {
    return round(0.999 * cap, 2, RoundingMode.DOWN);
  }

  private static double up(double cap) {
    return round(Math.max(LEAST, Math.min(MOST, cap)), 2, RoundingMode.UP);
  }

  private static double round(double value, int digits, RoundingMode mode) {
    return BigDecimal.valueOf(value).round(new MathContext(digits, mode)).doubleValue();
  }
}
