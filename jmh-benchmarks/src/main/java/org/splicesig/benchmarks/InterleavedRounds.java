package org.splicesig.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.stream.Stream;

/**
 * Measures loads in short, alternating rounds, so that drift in the machine's speed affects them
 * all equally.
 */
record InterleavedRounds(long longestWarmUpNanos, long roundNanos, int count) {
  private static final long WARM_UP_ROUND_NANOS = 100_000_000;
  private static final long QUIET_NANOS = 1_000_000_000;
  private static final double QUIET_SHARE = 0.03;

  /** Warms the loads up, and returns the rounds of each. */
  List<RoundTimes> measure(MeasuredLoad... loads) throws Exception {
    boolean settled = warmUp(loads);
    List<RoundTimes> all =
        Stream.generate(() -> new RoundTimes(settled)).limit(loads.length).toList();
    for (int round = 0; round < count; round++) {
      for (int turn = 0; turn < loads.length; turn++) {
        int i = round % 2 == 0 ? turn : loads.length - 1 - turn;
        VectorUse.observe();
        loads[i].prepare(roundNanos);
        all.get(i).time(loads[i], roundNanos);
        loads[i].check();
      }
    }
    return all;
  }

  /**
   * Runs the loads until the JIT is under 3% busy for a second. Returns false on timeout. It always
   * outlasts a trial of vector hashing, whose CPU time would be charged to both sides.
   */
  @CanIgnoreReturnValue
  boolean warmUp(MeasuredLoad... loads) throws Exception {
    long nanos = Math.min(roundNanos, WARM_UP_ROUND_NANOS);
    long start = System.nanoTime();
    long since = start;
    long compiled = compilerNanos();
    while (true) {
      for (MeasuredLoad load : loads) {
        load.prepare(nanos);
        load.run(nanos);
        load.check();
      }
      long now = System.nanoTime();
      boolean onTrial = VectorUse.onTrial();
      if (onTrial
          || compilerNanos() - compiled > QUIET_SHARE * Math.max(QUIET_NANOS, now - since)) {
        since = now;
        compiled = compilerNanos();
      }
      if (now - since >= QUIET_NANOS) {
        return true;
      }
      if (!onTrial && now - start >= longestWarmUpNanos) {
        return false;
      }
    }
  }

  static long compilerNanos() {
    return ManagementFactory.getCompilationMXBean().getTotalCompilationTime() * 1_000_000;
  }
}
