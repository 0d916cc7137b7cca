package org.splicesig.replay.read;

import java.util.Locale;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The unit of a numeric time. The first four are those of Unix times. */
enum Unit {
  SECONDS(1_000_000_000L, "s|sec|secs"),
  MILLISECONDS(1_000_000L, "ms|millis|msec"),
  MICROSECONDS(1_000L, "us|\u03bcs|micros|usec"),
  NANOSECONDS(1L, "ns|nanos|nsec"),
  MINUTES(60_000_000_000L, "min|mins"),
  HOURS(3_600_000_000_000L, "h|hrs"),
  DAYS(86_400_000_000_000L, "d");

  /** A number of seconds in this range (1979 to 2099) is taken to be a Unix time. */
  static final double FIRST_EPOCH = 3e8;

  private static final double LAST_EPOCH = 4.1e9;

  final long nanos;
  private final Pattern spellings;

  Unit(long nanos, String spellings) {
    this.nanos = nanos;
    this.spellings = Pattern.compile(word() + "|" + spellings);
  }

  static @Nullable Unit named(String word) {
    return Stream.of(values())
        .filter(u -> u.spellings.matcher(word).matches())
        .findAny()
        .orElse(null);
  }

  /** Returns the only unit in which a number is a plausible Unix time, or null if there is none. */
  static @Nullable Unit ofEpoch(double value) {
    return Stream.of(values())
        .limit(4)
        .filter(u -> isEpoch(value * u.nanos))
        .findAny()
        .orElse(null);
  }

  static boolean isEpoch(double nanos) {
    return nanos >= FIRST_EPOCH * SECONDS.nanos && nanos < LAST_EPOCH * SECONDS.nanos;
  }

  String word() {
    return name().toLowerCase(Locale.ROOT);
  }
}
