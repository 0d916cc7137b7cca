package org.splicesig.cosign.sim;

import java.util.Random;

/**
 * Eleven AWS regions. The round trips were measured by Bégassat, Kolad, Gailly and Liochon, and are
 * Appendix B of their "Handel: Practical Multi-Signature Aggregation for Large Byzantine
 * Committees" (2019).
 */
final class Regions {
  /** Milliseconds from each region to those after it. */
  private static final int[][] ROUND_TRIPS = {
    {81, 216, 126, 165, 138, 97, 64, 164, 131, 141}, // Oregon
    {182, 181, 232, 195, 167, 13, 88, 80, 75}, // Virginia
    {152, 62, 223, 123, 194, 111, 122, 113}, // Mumbai
    {97, 133, 35, 184, 259, 254, 264}, // Seoul
    {169, 69, 218, 162, 174, 171}, // Singapore
    {105, 210, 282, 269, 271}, // Sydney
    {156, 235, 222, 234}, // Tokyo
    {101, 78, 87}, // Canada
    {24, 13}, // Frankfurt
    {12}, // Ireland
    {}, // London
  };

  /** The round trip within a region, in ms. It is an assumption, as the paper gives none. */
  private static final int WITHIN_A_REGION = 1;

  private Regions() {}

  static Geography.Delays place(int members, Random random) {
    int[] region = random.ints(members, 0, ROUND_TRIPS.length).toArray();
    return (from, to) -> roundTripMillis(region[from], region[to]) * 500_000L;
  }

  static int roundTripMillis(int a, int b) {
    return a == b ? WITHIN_A_REGION : ROUND_TRIPS[Math.min(a, b)][Math.abs(a - b) - 1];
  }
}
