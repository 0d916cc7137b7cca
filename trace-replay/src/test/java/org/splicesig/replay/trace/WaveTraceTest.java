package org.splicesig.replay.trace;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WaveTraceTest {
  private static final Duration HOUR = Duration.ofHours(1);

  @ParameterizedTest
  @CsvSource({
    "30000, PT10M, 1", "30000, PT10M, 2", "30000, PT10M, 3",
    "10000, PT1H, 1", "10000, PT1H, 2", "10000, PT1H, 3",
    "1000, PT24H, 1", "1000, PT24H, 2", "1000, PT24H, 3"
  })
  void reproducesThePapersDataset(int users, Duration duration, long seed) {
    WaveStatistics measured = new WaveStatistics(WaveTrace.of(users, duration, seed), duration);

    double[] gaps = measured.gapPercentages();
    assertArrayEquals(new double[] {12, 45, 55, 91, 95, 96.8, 97.8}, gaps, 0.3);
    assertEquals(97.8, gaps[6], 0.1);
    assertArrayEquals(new double[] {75, 20, 5}, measured.waveSizePercentages(), 0.1);
    assertEquals(100.0 * 10 / 14, measured.sharedTrafficPercent(), 1);
    assertEquals(34.0 / 14, measured.fanOut(), 0.07);
    assertEquals(94.0 / 50, measured.wavesPerUser(), 0.01);
    assertEquals(50, measured.oneWavePercent(), 0.5);
    double expected = 3_800_000.0 / 47_000 * users * duration.toSeconds() / 3600;
    assertEquals(1, measured.messages / expected, 0.02);
    for (long tenth : measured.messagesByTenth) {
      assertEquals(1, tenth * 10.0 / measured.messages, 0.08, "the load is steady");
    }
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void resemblesThePapersPeakHour(long seed) {
    WaveStatistics measured = new WaveStatistics(WaveTrace.of(10_000, HOUR, seed), HOUR);
    assertEquals(100.0 * 5 / 47, measured.oneMessagePercent(), 1);
    assertEquals(44, measured.brieflyOnlinePercent(), 1.5, "short of the paper's half");
  }

  @ParameterizedTest
  @ValueSource(strings = {"PT0.000000001S", "PT1S", "PT1H"})
  void smallTracesAreOrderedAndOpenWithASharedWave(Duration duration) {
    for (int users = 1; users <= 60; users++) {
      WaveTrace trace = WaveTrace.of(users, duration, users);
      List<Event> events = events(trace);
      assertEquals(0, events.get(0).nanos());
      if (users > 1) {
        assertEquals(events.get(0).conversation(), events.get(1).conversation());
        assertNotEquals(events.get(0).sender(), events.get(1).sender());
      }
      long last = 0;
      for (Event event : events) {
        assertTrue(last <= event.nanos() && event.nanos() < duration.toNanos());
        assertEquals(0, event.nanos() % trace.resolutionNanos());
        assertTrue(event.sender() < trace.users());
        assertTrue(event.conversation() < trace.conversations());
        assertTrue(event.size() >= 100 && event.size() <= 300);
        last = event.nanos();
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 999, 50_000})
  void stopsAfterExactlySoManyMessages(int messages) {
    for (int users : new int[] {1, 2, 7, 1000}) {
      assertEquals(messages, events(WaveTrace.ofMessages(users, messages, 1)).size());
    }
  }

  @Test
  void theCsvHoldsTheSameEvents() throws IOException {
    WaveTrace trace = WaveTrace.of(100, HOUR, 5);
    StringBuilder expected = new StringBuilder("time,sender,conversation,size\n");
    for (Event e : events(trace)) {
      expected.append(BigDecimal.valueOf(e.nanos() / 1_000_000, 3));
      expected.append(",u" + e.sender() + ",w" + e.conversation() + "," + e.size() + "\n");
    }
    assertEquals(expected.toString(), csv(trace));
  }

  /** Published figures name a seed, so its trace must not change with the JDK or a library. */
  @Test
  void aSeedAlwaysGivesTheSameTrace() throws IOException {
    String first = csv(WaveTrace.of(100, HOUR, 1));
    assertEquals(-425769363, first.hashCode());
    assertNotEquals(first, csv(WaveTrace.of(100, HOUR, 2)));
  }

  @Test
  void saysThatItIsGenerated() {
    assertEquals(
        "generated, not recorded: 1,000 users, 3600 s, seed 7",
        WaveTrace.of(1000, HOUR, 7).understanding().get(0));
  }

  @Test
  void refusesSettingsPastItsLimits() {
    Class<IllegalArgumentException> refusal = IllegalArgumentException.class;
    assertThrows(refusal, () -> WaveTrace.of(WaveTrace.MAX_USERS + 1, HOUR, 1));
    assertThrows(refusal, () -> WaveTrace.of(1, HOUR.negated(), 1));
    assertThrows(refusal, () -> WaveTrace.of(1, WaveTrace.MAX_DURATION.plusNanos(1), 1));
    assertThrows(refusal, () -> WaveTrace.ofMessages(1, Long.MAX_VALUE, 1));
  }

  private static List<Event> events(WaveTrace trace) {
    List<Event> events = new ArrayList<>();
    trace.forEach(events::add);
    return events;
  }

  private static String csv(WaveTrace trace) throws IOException {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    trace.writeCsv(out);
    return out.toString(US_ASCII);
  }
}
