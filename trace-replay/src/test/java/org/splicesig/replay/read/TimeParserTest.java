package org.splicesig.replay.read;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.splicesig.replay.read.Traces.files;
import static org.splicesig.replay.read.Traces.refuses;
import static org.splicesig.replay.read.Traces.says;
import static org.splicesig.replay.read.Traces.summary;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.replay.trace.DateOrder;
import org.splicesig.replay.trace.TraceFiles;

class TimeParserTest {
  private static final Instant WHEN = Instant.parse("2024-01-31T17:40:00Z");

  private static TraceFiles times(String... cells) {
    return files("time\tsender\n" + String.join("\ta\n", cells) + "\ta\n");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2024-01-31T17:40:00Z",
        "2024-01-31 17:40:00.000000",
        "2024-01-31 17:40:00,000",
        "2024-01-31T23:10:00+05:30",
        "2024-01-31T18:40:00+0100",
        "2024-01-31 12:40:00-05",
        "2024-01-31 17:40:00 UTC",
        "2024-01-31T18:40+01:00[Europe/Paris]",
        "20240131T174000Z",
        "2024/1/31 17:40",
        "1/31/2024 5:40 PM",
        "1/31/24, 5:40\u202fp.m.",
        "31/01/2024 17:40",
        "31.01.2024 17:40:00",
        "31-Jan-24 17:40",
        "January 31st, 2024 at 5:40 pm",
        "Wed, 31 Jan 2024 09:40:00 -0800 (PST)",
        "Wed, 31 Jan 2024 12:40:00 EST",
        "Wed Jan 31 17:40:00 +0000 2024",
        "[31/Jan/2024:10:40:00 -0700]",
        "Jan 31, 2024 @ 17:40:00.000",
        "2024-01-31 23:10:00 +0530 IST m=+0.000000001",
        "1706722800",
        "1706722800000",
        "1706722800000000",
        "1706722800000000000",
        "1.7067228E9",
        "1,706,722,800",
        "1.706.722.800,0"
      })
  void spellings(String cell) throws IOException {
    assertEquals(WHEN, summary(times(cell)).first());
  }

  @ParameterizedTest
  @CsvSource({
    "45322.7361111111, excel",
    "20240131174000, yyyyMMddHHmmss",
    "24|01|31 17h40, yy|MM|dd HH'h'mm",
    "31/1/2024 17:40:00.0, %d/%m/%Y %H:%M:%S.%f"
  })
  void formats(String cell, String format) throws IOException {
    assertEquals(WHEN, summary(times(cell).timeFormat(format)).first());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "1/2/2010 17:40 | 1/3/2010 17:40 | --date-order",
        "10/01/02 | 10/01/03 | --date-order",
        "13/1/2010 | 1/13/2010 | line 3",
        "2023-02-28 | 2023-02-29 | line 3",
        "2023-02-28 10:00:00 | 2023-02-28 25:00:00 | line 3",
        "2023-02-28 10:00:00 | 2023-02-28 10:00:00 IST | line 3",
        "1.7E+09 | 1.71E+09 | lost its last digits",
        "1700000001 | 1.7E+09 | lost its last digits",
        "45322.5 | 45323.25 | excel",
        "20240131 | 20240201 | --time-format",
        "20240131174000 | 20240131174001 | --time-format",
        "17:40:00 | 17:41:00 | no date",
        "18 | 1,234 | --decimal-mark",
        "18 | 1.230 | --decimal-mark",
        "1706722800 | 1706722800000 | out of range",
        "17067 | 1706722800 | line 2"
      })
  void doubtIsRefused(String first, String second, String error) {
    refuses(times(first, second), error);
  }

  @Test
  void aLaterDateSettlesTheOrderOfEarlierOnes() throws IOException {
    Instant january = Instant.parse("2010-01-02T00:00:00Z");
    Instant february = Instant.parse("2010-02-01T00:00:00Z");
    assertEquals(january, summary(times("1/2/2010", "3/3/2010", "3/13/2010")).first());
    assertEquals(february, summary(times("1/2/2010", "3/3/2010", "13/3/2010")).first());
    assertEquals(3, summary(times("1/2/2010", "3/3/2010", "13/3/2010")).messages());
    assertEquals(february, summary(times("1/2/2010").dateOrder(DateOrder.DMY)).first());
  }

  @Test
  void zonelessTimesAreUtcUnlessToldOtherwise() throws IOException {
    says(times("2024-01-31 17:40:00"), "taken as UTC");
    assertEquals(
        WHEN,
        summary(times("45322.7777777778").timeFormat("excel").zone(ZoneId.of("+01"))).first());
    assertEquals(WHEN, summary(times("2024-01-31 18:40").zone(ZoneId.of("Europe/Warsaw"))).first());
  }

  @Test
  void relativeTimes() throws IOException {
    assertEquals(1, summary(times("5", "soon", "later").skipBadRows()).messages());
    assertEquals(Duration.ofMillis(1250), summary(times("0.000", "1.250")).span());
    assertEquals(Duration.ofMillis(1750), summary(times("-0,5", "1,25")).span());
    assertEquals(
        Duration.ofSeconds(1216), summary(times("18", "1,234").decimalComma(false)).span());
    assertEquals(Duration.ofMillis(5), summary(files("time_ms\n10\n15")).span());
    assertEquals(Duration.ofNanos(5000), summary(times("10", "15").timeFormat("micros")).span());
  }

  @ParameterizedTest
  @CsvSource({
    "1706722800.000001, PT0.000001S",
    "1706722800000, PT1S",
    "2024-01-31 17:40:00, PT1S",
    "2024-01-31 17:40, PT1M",
    "2024-01-31, P1D"
  })
  void resolution(String cell, Duration tick) throws IOException {
    assertEquals(tick, summary(times(cell)).resolution());
  }

  @ParameterizedTest
  @ValueSource(strings = {"bogus", "yyyy-MM-dd hh:mm", "YYYY-MM-dd", "MM-dd HH:mm", "%Q"})
  void patternsThatWouldMisreadAreRefused(String format) {
    refuses(times("2024-01-31 05:40").timeFormat(format), "cannot be used");
  }

  @Test
  void patternsThatBreakTheJdkAreRefused() {
    refuses(times("05:40").timeFormat("pHms"), "cannot be used");
    refuses(times("05:40").timeFormat("[".repeat(100_000) + "HH:mm"), "longer than 200");
  }
}
