package org.splicesig.benchmarks.threshold;

import java.util.List;

/** A simulated network, in which every pair has a link of its own, and all links are alike. */
record SimulatedLinks(String name, double roundTripMillis, double megabits) {
  /** The first and last are the LAN and the longest link in Doerner, Kondi, Lee and shelat. */
  static final List<SimulatedLinks> ALL =
      List.of(
          new SimulatedLinks("LAN", 0.3, 5000),
          new SimulatedLinks("continent", 70, 1000),
          new SimulatedLinks("longest leg", 348, 53.4));

  double millisToDeliver(int bytes) {
    return roundTripMillis / 2 + bytes * 8 / (megabits * 1000);
  }
}
