package org.splicesig.replay.run;

/**
 * How a server may use its key.
 *
 * @param latencyNanos the round trip to the key, simulated or measured, or zero for a local key
 * @param sealsPerSecond the cap on each server's seals, which may be infinite
 * @param sealsInFlight how many seals a server may await at once
 * @param epochLength the most batches that may share a history
 */
public record SealLimits(
    long latencyNanos, double sealsPerSecond, int sealsInFlight, int epochLength) {
  public static final SealLimits LOCAL = new SealLimits(0, Double.POSITIVE_INFINITY, 4, 65_536);

  public boolean isRemote() {
    return latencyNanos > 0;
  }

  /** Returns the least mean time between seals that these limits allow. */
  public double nanosBetweenSeals() {
    return Math.max(1e9 / sealsPerSecond, (double) latencyNanos / sealsInFlight);
  }

  /** Returns SignQueue's default batch limit, which the queue cannot infer from a stand-in key. */
  public int maxBatch() {
    return nanosBetweenSeals() == 0 ? 8_192 : 65_536;
  }
}
