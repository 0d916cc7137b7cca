package org.splicesig.benchmarks.threshold;

import java.util.List;

/** A simulated network, in which every pair has a link of its own, and all links are alike. */
record Network(String name, double roundTripMillis, double megabits) {
  /** The first and last are the LAN and the longest link in Doerner, Kondi, Lee and shelat. */
  static final List<Network> ALL =
      List.of(
          new Network("LAN", 0.3, 5000),
          new Network("continent", 70, 1000),
          new Network("longest leg", 348, 53.4));

  double millisToDeliver(int bytes) {
    return roundTripMillis / 2 + bytes * 8 / (megabits * 1000);
  }
}
