package org.splicesig.cosign.sim;

import java.time.Duration;
import java.util.Random;

/** A model of the network delays between members. */
interface Geography {
  /** Gives each member a location, and returns the delays between them. */
  Delays place(int members, Random random);

  /** The time that a message takes from one member to another. */
  interface Delays {
    long oneWayNanos(int from, int to);
  }

  static Geography uniform(Duration roundTrip) {
    long oneWay = roundTrip.toNanos() / 2;
    return (members, random) -> (from, to) -> oneWay;
  }
}
