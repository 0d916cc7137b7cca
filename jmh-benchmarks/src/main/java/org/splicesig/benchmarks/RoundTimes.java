package org.splicesig.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;
import java.util.function.ToLongFunction;

/**
 * The timings of one load's rounds, in nanoseconds per message.
 *
 * <p>Garbage collection may run only once in several rounds, so a median would leave it out. Its
 * pauses are therefore spread over all the rounds, which keeps the total time the same.
 */
final class RoundTimes {
  private static final OperatingSystemMXBean SYSTEM =
      ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
  private static final List<GarbageCollectorMXBean> COLLECTORS =
      ManagementFactory.getGarbageCollectorMXBeans();

  record Round(long messages, long wallNanos, long cpuNanos, long pausedNanos) {}

  /** Whether the JIT compiler was idle before the first round. */
  final boolean settled;

  final List<Round> rounds = new ArrayList<>();

  RoundTimes(boolean settled) {
    this.settled = settled;
  }

  void time(MeasuredLoad load, long nanos) throws Exception {
    long paused = pausedNanos();
    long cpu = SYSTEM.getProcessCpuTime();
    long start = System.nanoTime();
    long messages = load.run(nanos);
    long wall = System.nanoTime() - start;
    rounds.add(new Round(messages, wall, SYSTEM.getProcessCpuTime() - cpu, pausedNanos() - paused));
  }

  /** Returns each round's CPU time, of the whole process. */
  double[] cpu() {
    return spread(Round::cpuNanos, SYSTEM.getAvailableProcessors());
  }

  double[] wall() {
    return spread(Round::wallNanos, 1);
  }

  double medianCpu() {
    return Quantiles.median(cpu());
  }

  /** Returns the median of messages a second, by the wall clock. */
  double rate() {
    return 1e9 / Quantiles.median(wall());
  }

  private double[] spread(ToLongFunction<Round> clock, int collectorThreads) {
    ToLongFunction<Round> collecting =
        round -> Math.min(clock.applyAsLong(round), round.pausedNanos * collectorThreads);
    double share =
        (double) rounds.stream().mapToLong(collecting).sum()
            / rounds.stream().mapToLong(Round::messages).sum();
    return rounds.stream()
        .mapToDouble(
            r -> (double) (clock.applyAsLong(r) - collecting.applyAsLong(r)) / r.messages + share)
        .toArray();
  }

  private static long pausedNanos() {
    return COLLECTORS.stream().mapToLong(GarbageCollectorMXBean::getCollectionTime).sum()
        * 1_000_000;
  }
}
