package org.splicesig.replay.trace;

import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.function.IntPredicate;

/** The figures of the paper's sections 6.3 and 6.4, measured on a trace's events alone. */
final class WaveStatistics {
  private static final long[] GAP_MILLIS = {200, 500, 1_000, 2_000, 5_000, 10_000, 20_000};
  private static final long ONLINE_MILLIS = 120_000;

  final long[] messagesByTenth = new long[10];
  long messages;

  private final long[] gapsWithin = new long[GAP_MILLIS.length];
  private final int[] writersByWave;
  private final int[] messagesByWave;
  private final int[] wavesByUser;
  private final int[] messagesByUser;
  private final int[] onlineMillisByUser;
  private long gaps;

  WaveStatistics(WaveTrace trace, Duration duration) {
    writersByWave = new int[trace.conversations()];
    messagesByWave = new int[trace.conversations()];
    wavesByUser = new int[trace.users()];
    messagesByUser = new int[trace.users()];
    onlineMillisByUser = new int[trace.users()];
    long[] lastByUser = new long[trace.users()];
    Arrays.fill(lastByUser, -ONLINE_MILLIS);
    Map<Long, Long> lastBySeat = new HashMap<>();
    trace.forEach(
        event -> {
          long millis = event.nanos() / 1_000_000;
          int user = event.sender();
          int wave = event.conversation();
          messages++;
          messagesByTenth[(int) (millis * 10 / duration.toMillis())]++;
          messagesByWave[wave]++;
          messagesByUser[user]++;
          onlineMillisByUser[user] += (int) Math.min(ONLINE_MILLIS, millis - lastByUser[user]);
          lastByUser[user] = millis;
          Long last = lastBySeat.put((long) wave * trace.users() + user, millis);
          if (last == null) {
            writersByWave[wave]++;
            wavesByUser[user]++;
          } else {
            gaps++;
            for (int row = 0; row < GAP_MILLIS.length; row++) {
              gapsWithin[row] += millis - last <= GAP_MILLIS[row] ? 1 : 0;
            }
          }
        });
  }

  double[] gapPercentages() {
    return Arrays.stream(gapsWithin).mapToDouble(count -> 100.0 * count / gaps).toArray();
  }

  double[] waveSizePercentages() {
    return new double[] {
      percent(writersByWave, n -> n == 1),
      percent(writersByWave, n -> n == 2),
      percent(writersByWave, n -> n >= 3)
    };
  }

  double sharedTrafficPercent() {
    long shared = 0;
    for (int wave = 0; wave < writersByWave.length; wave++) {
      shared += writersByWave[wave] > 1 ? messagesByWave[wave] : 0;
    }
    return 100.0 * shared / messages;
  }

  double fanOut() {
    double copies = 0;
    for (int wave = 0; wave < writersByWave.length; wave++) {
      copies += (double) writersByWave[wave] * messagesByWave[wave];
    }
    return copies / messages;
  }

  double wavesPerUser() {
    return count(writersByWave, n -> true) / count(wavesByUser, n -> true);
  }

  double oneWavePercent() {
    return percent(wavesByUser, n -> n == 1);
  }

  double oneMessagePercent() {
    return percent(messagesByUser, n -> n == 1);
  }

  double brieflyOnlinePercent() {
    return percent(onlineMillisByUser, millis -> millis <= 300_000);
  }

  private static double percent(int[] values, IntPredicate test) {
    return 100 * count(values, test) / count(values, n -> true);
  }

  /** Users and waves that never appear are not counted. */
  private static double count(int[] values, IntPredicate test) {
    return (double) Arrays.stream(values).filter(n -> n > 0).filter(test).count();
  }
}
