package org.splicesig.replay.wave;

/**
 * When one user writes in one wave: an endless series of bursts, one in each time slot. Slots have
 * a random phase and begin before time 0, so that every moment is equally busy.
 */
final class BurstSchedule {
  private final double slotMillis;
  private final double jitterMillis;
  private final double meanBurst;
  private double nextSlot;
  private int leftInBurst;
  private long millis = Long.MIN_VALUE;

  /**
   * Plans a mean of {@code messages} a period, and moves to the first one at or after time 0.
   *
   * @param opens whether that first message is to be at time 0 exactly
   */
  BurstSchedule(double messages, long periodMillis, boolean opens, SplitMix64 rng) {
    // Plan fewer gaps between bursts, since a burst that is under way at time 0 adds one.
    double breaks = (messages - 1) * (Gaps.BREAKS - Gaps.MEAN_MILLIS / periodMillis);
    double bursts = 1 + Math.floor(breaks + rng.fraction());
    meanBurst = messages / bursts;
    slotMillis = periodMillis / bursts;
    // Do not jitter a lone burst: it could leave the period, and its user would never write.
    jitterMillis = bursts == 1 ? 0 : slotMillis / 2;
    if (opens) {
      nextSlot = slotMillis;
      begin(0, rng);
    } else {
      nextSlot = (rng.fraction() - 2) * slotMillis;
      while (millis < 0) {
        advance(rng);
      }
    }
  }

  /** Returns the time of the message that is due. */
  long millis() {
    return millis;
  }

  void advance(SplitMix64 rng) {
    if (leftInBurst > 0) {
      leftInBurst--;
      millis += Gaps.draw(rng);
    } else {
      long planned = (long) Math.floor(nextSlot + rng.fraction() * jitterMillis);
      nextSlot += slotMillis;
      begin(Math.max(planned, millis + Gaps.LONGEST_MILLIS + 1), rng);
    }
  }

  private void begin(long start, SplitMix64 rng) {
    millis = start;
    leftInBurst = SplitMix64.geometric(meanBurst - 1, rng.fraction());
  }
}
