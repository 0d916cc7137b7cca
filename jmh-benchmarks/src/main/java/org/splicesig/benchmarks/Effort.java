package org.splicesig.benchmarks;

/**
 * How long to measure.
 *
 * @param scale 1 for a normal run. Above 1 adds rounds; below 1 runs fewer, smaller rounds.
 */
record Effort(double scale) {
  long nanos(double seconds) {
    return (long) (1e9 * seconds * Math.min(1, scale));
  }

  int rounds(int full) {
    return (int) Math.max(1, Math.round(full * scale));
  }

  int size(int full) {
    return (int) Math.max(1, full * Math.min(1, scale));
  }

  InterleavedRounds plan(double longestWarmUpSeconds, double roundSeconds, int rounds) {
    // Process CPU time ticks every 10 ms, so a shorter round could appear to cost nothing.
    return new InterleavedRounds(
        nanos(longestWarmUpSeconds), Math.max(40_000_000, nanos(roundSeconds)), rounds(rounds));
  }
}
