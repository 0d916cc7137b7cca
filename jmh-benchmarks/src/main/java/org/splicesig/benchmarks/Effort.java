package org.splicesig.benchmarks;

/**
 * How long to measure.
 *
 * @param scale 1 for a real run. More adds rounds; less also shrinks them and their inputs.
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

  Rounds plan(double longestWarmUpSeconds, double roundSeconds, int rounds) {
    // The process's clock ticks every 10 ms, and a round that saw no tick would be free.
    return new Rounds(
        nanos(longestWarmUpSeconds), Math.max(40_000_000, nanos(roundSeconds)), rounds(rounds));
  }
}
