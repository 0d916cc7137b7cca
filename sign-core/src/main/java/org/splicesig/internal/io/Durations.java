package org.splicesig.internal.io;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Parses durations such as {@code 50ms}, {@code 1.5 min} or {@code 1h30m}, in flags and files. */
public final class Durations {
  private static final Pattern PART =
      Pattern.compile(
          "\\G\\s*([0-9][0-9_]{0,24}(?:\\.[0-9]{1,18})?|\\.[0-9]{1,18})\\s*(\\p{L}+)\\s*");
  private static final Map<String, Long> NANOS =
      Map.of(
          "ns", 1L,
          "us", 1_000L,
          "µs", 1_000L,
          "μs", 1_000L,
          "ms", 1_000_000L,
          "s", 1_000_000_000L,
          "m", 60_000_000_000L,
          "min", 60_000_000_000L,
          "h", 3_600_000_000_000L,
          "d", 86_400_000_000_000L);

  private Durations() {}

  /**
   * Returns empty if the text is no duration. Units are in lower case. Anything over 292 years is
   * cut to that.
   */
  public static Optional<Duration> parse(String text) {
    if (text.equals("0")) {
      return Optional.of(Duration.ZERO);
    }
    BigDecimal nanos = BigDecimal.ZERO;
    int end = -1;
    Matcher part = PART.matcher(text);
    for (Long unit; part.find() && (unit = NANOS.get(part.group(2))) != null; end = part.end()) {
      nanos =
          nanos.add(
              new BigDecimal(part.group(1).replace("_", "")).multiply(BigDecimal.valueOf(unit)));
    }
    return end == text.length()
        ? Optional.of(Duration.ofNanos(nanos.min(BigDecimal.valueOf(Long.MAX_VALUE)).longValue()))
        : Optional.empty();
  }
}
