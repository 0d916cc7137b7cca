package org.splicesig.replay.read;

import java.time.Duration;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.trace.TraceException;

/** The limits that bound a trace's memory. They are listed in docs/limits.md. */
final class Limits {
  static final int ROW_CHARS = 1_000_000;
  static final int IDS = 5_000_000;
  static final int DOMAINS = 250_000;
  static final int RECIPIENTS = 10_000;
  static final int SIZE = 1 << 30;
  static final int JSON_DEPTH = 100;
  static final int COLUMNS = 2_000;
  static final int PATH = 200;
  static final int PATTERN = 5_000;
  static final long SPAN_NANOS = Duration.ofDays(36_525).toNanos();

  private Limits() {}

  static void refusePast(int limit, int count, String noun, String remedy) throws TraceException {
    if (count > limit) {
      throw new TraceException("it has more than " + Wording.groupedCount(limit, noun), remedy);
    }
  }
}
