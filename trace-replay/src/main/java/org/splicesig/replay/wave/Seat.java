package org.splicesig.replay.wave;

/**
 * When one user writes in one wave: in bursts, one to each slot of time, for ever. Slots have a
 * random phase and begin before time 0, so that any moment is as busy as any other.
 */
final class Seat {
  private final double slotMillis;
  private final double jitterMillis;
  private final double meanBurst;
  private double nextSlot;
  private int leftInBurst;
  private long millis = Long.MIN_VALUE;

  /**
   * Plans so many messages, on average, to each period, and moves to the first at or after time 0.
   *
   * @param opens whether that first message is to be at time 0 exactly
   */
  Seat(double messages, long periodMillis, boolean opens, Dice dice) {
    // A burst that is under way at time 0 adds a break to those that are planned.
    double breaks = (messages - 1) * (Gaps.BREAKS - Gaps.MEAN_MILLIS / periodMillis);
    double bursts = 1 + Math.floor(breaks + dice.fraction());
    meanBurst = messages / bursts;
    slotMillis = periodMillis / bursts;
    // A lone burst could be jittered out of the period, and its user out of the wave.
    jitterMillis = bursts == 1 ? 0 : slotMillis / 2;
    if (opens) {
      nextSlot = slotMillis;
      begin(0, dice);
    } else {
      nextSlot = (dice.fraction() - 2) * slotMillis;
      while (millis < 0) {
        advance(dice);
      }
    }
  }

  /** Returns the time of the message that is due. */
  long millis() {
    return millis;
  }

  void advance(Dice dice) {
    if (leftInBurst > 0) {
      leftInBurst--;
      millis += Gaps.draw(dice);
    } else {
      long planned = (long) Math.floor(nextSlot + dice.fraction() * jitterMillis);
      nextSlot += slotMillis;
      begin(Math.max(planned, millis + Gaps.LONGEST_MILLIS + 1), dice);
    }
  }

  private void begin(long start, Dice dice) {
    millis = start;
    leftInBurst = Dice.geometric(meanBurst - 1, dice.fraction());
  }
}
