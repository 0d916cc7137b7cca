package org.splicesig.replay.read;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.splicesig.replay.read.Traces.files;
import static org.splicesig.replay.read.Traces.refuses;
import static org.splicesig.replay.read.Traces.summary;

import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.replay.trace.Summary;

/** Text whose lines are not a table. */
class LogsTest {
  @Test
  void aPatternsGroupsAreColumns() throws IOException {
    String text = "#red 5 ann said 12\n# a note\n#blue 7 bo said\nbo left\n";
    String pattern = "^(?<room>#\\w+) (?<time>\\d+) (?P<sender>\\w+) said(?: (?<size>\\d+))?";
    refuses(files(text).pattern(pattern), "line 4", "does not match", "--skip-bad-rows");
    Summary read = summary(files(text).pattern(pattern).skipBadRows());
    assertEquals(2, read.senders());
    assertEquals(2, read.conversations());
    assertEquals(12, read.bytes());
    assertEquals(1, read.skippedRows());
  }

  /** An engine that backtracks would never finish the second line. */
  @Test
  void aPatternEndsOnAnyLine() throws IOException {
    String text = "1 ab\n2 " + "a".repeat(100_000) + "\n";
    String pattern = "^(?<time>\\d) (?:(?:a*)*a*){5}b$";
    assertEquals(1, summary(files(text).pattern(pattern).skipBadRows()).skippedRows());
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "(?<time>",
        "\\d+",
        "(?<time>.)\\1",
        "(?<time>((a{999}){999}){999})",
        "(?<time>((a{999})(?i){999})(?i){999})"
      })
  void anUnusablePatternIsRefused(String pattern) {
    refuses(files("1\n").pattern(pattern), "--pattern cannot be used");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "2024-01-31 17:40:00,000",
        "31/01/2024, 17:40",
        "1/31/24, 5:40 PM",
        "Jan 31, 2024 @ 17:40:00.000",
        "Wed, 31 Jan 2024 09:40:00 -0800",
        "Wed Jan 31 17:40:00 2024",
        "[31/Jan/2024:10:40:00 -0700]",
        "2024-01-31 18:40:00 +0100 CET m=+0.000000001"
      })
  void aTimeIsNeverCutInTwo(String time) throws IOException {
    Summary read = summary(files(time + " ann\n" + time + " bo\n"));
    assertEquals(Instant.parse("2024-01-31T17:40:00Z"), read.first());
    assertEquals(2, read.senders());
  }

  @Test
  void aStatusIsNotATime() {
    refuses(files("ann 200\nbo 200\nann 404\n"), "--time 2");
    refuses(files("user,elapsed_ms\nann,14\nbo,9\n"), "--time elapsed_ms");
  }

  @Test
  void theYearTurnsWithTheLog() throws IOException {
    String text = "Dec 31 23:59:59 ann\nJan  1 00:00:01 bo\nDec 31 23:59:58 cy\n";
    refuses(files(text).skipBadRows(), "no year", "--year");
    assertEquals(Instant.parse("2023-12-31T23:59:58Z"), summary(files(text).year(2023)).first());
    assertEquals(Duration.ofSeconds(3), summary(files(text).year(2023)).span());
  }

  @Test
  void fieldsThatChangeAreRefused() {
    refuses(
        files("#Fields: time c-ip s-ip\n1 a b\n#Fields: time s-ip c-ip\n2 b a\n"),
        "line 3",
        "changes");
  }
}
