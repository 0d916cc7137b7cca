package org.splicesig.replay.wave;

/**
 * Who writes in which wave, and how much. A <em>seat</em> is one user's place in one wave. Waves
 * and their seats are numbered from the largest wave to the smallest. Immutable.
 */
public final class WavePopulation {
  private static final double WAVES_PER_USER = 94.0 / 50;
  private static final double SHARED_WAVES = 0.25;
  private static final double GROUP_WAVES = 0.05;
  private static final double SHARED_TRAFFIC = 10.0 / 14;

  /**
   * The mean number of a group's users beyond three. The paper's 10M shared messages fan out to
   * 30M, and with geometric sizes and equally busy seats, this solves E[size²] / E[size] = 3.
   */
  private static final double GROUP_EXTRA = StrictMath.sqrt(5) - 1;

  /** Skews the seats' activity so that, in an hour, 5 users in 47 send a single message. */
  private static final double SKEW = 2.5;

  private static final double GOLDEN_RATIO = (StrictMath.sqrt(5) + 1) / 2;

  private final int users;
  private final int waves;
  private final int[] userOf;
  private final int[] waveOf;
  private final int sharedSeats;
  private final float[] activity;
  private final long trafficSeed;

  /** Assigns users, of whom there must be at least one, to waves. */
  public WavePopulation(int users, long seed) {
    this.users = users;
    waves = (int) Math.round(users * WAVES_PER_USER);
    int seats = 0;
    int alone = 0;
    for (int wave = 0; wave < waves; wave++) {
      int size = size(wave);
      seats += size;
      alone += size == 1 ? 1 : 0;
    }
    sharedSeats = seats - alone;
    SplitMix64 rng = new SplitMix64(seed);
    userOf = deal(seats, rng);
    waveOf = new int[seats];
    for (int wave = 0, seat = 0; wave < waves; wave++) {
      for (int first = seat, end = seat + size(wave); seat < end; seat++) {
        waveOf[seat] = wave;
        while (seatedTwice(first, seat)) {
          userOf[seat] = (userOf[seat] + 1) % users;
        }
      }
    }
    activity = new float[seats];
    spreadActivity(0, sharedSeats, rng);
    spreadActivity(sharedSeats, seats, rng);
    trafficSeed = rng.bits();
  }

  /** Returns a wave's number of users, by quantile, so small populations keep the proportions. */
  private int size(int wave) {
    long groups = Math.round(waves * GROUP_WAVES);
    if (wave < groups) {
      return Math.min(users, 3 + SplitMix64.geometric(GROUP_EXTRA, 1 - (wave + 0.5) / groups));
    }
    return wave < Math.round(waves * SHARED_WAVES) ? Math.min(users, 2) : 1;
  }

  /** Gives half the users one seat and the rest two, then adds seats by preferential attachment. */
  private int[] deal(int seats, SplitMix64 rng) {
    int[] dealt = new int[seats];
    int regulars = users - users / 2;
    for (int i = 0; i < seats; i++) {
      if (i < users) {
        dealt[i] = i;
      } else if (i < users + regulars) {
        dealt[i] = i - users;
      } else {
        dealt[i] = dealt[users + rng.below(i - users)];
      }
    }
    for (int i = seats - 1; i > 0; i--) {
      int other = rng.below(i + 1);
      int user = dealt[i];
      dealt[i] = dealt[other];
      dealt[other] = user;
    }
    return dealt;
  }

  private boolean seatedTwice(int first, int seat) {
    for (int other = first; other < seat; other++) {
      if (userOf[other] == userOf[seat]) {
        return true;
      }
    }
    return false;
  }

  /** Steps of the golden ratio cover [0, 1) evenly, so no size of wave is busier by chance. */
  private void spreadActivity(int from, int to, SplitMix64 rng) {
    double start = rng.fraction();
    double sum = 0;
    for (int seat = from; seat < to; seat++) {
      activity[seat] = (float) StrictMath.pow(1 - (start + seat * GOLDEN_RATIO) % 1, SKEW);
      sum += activity[seat];
    }
    for (int seat = from; seat < to; seat++) {
      activity[seat] = (float) (activity[seat] / sum);
    }
  }

  /** Returns how many of a total of messages a seat writes, on average: at least one. */
  double messages(int seat, double total) {
    double shared = sharedSeats == 0 ? 0 : total * SHARED_TRAFFIC;
    double spare =
        seat < sharedSeats ? shared - sharedSeats : total - shared - (seats() - sharedSeats);
    return 1 + Math.max(0, spare) * activity[seat];
  }

  public int users() {
    return users;
  }

  public int waves() {
    return waves;
  }

  int seats() {
    return userOf.length;
  }

  int user(int seat) {
    return userOf[seat];
  }

  int wave(int seat) {
    return waveOf[seat];
  }

  long trafficSeed() {
    return trafficSeed;
  }
}
