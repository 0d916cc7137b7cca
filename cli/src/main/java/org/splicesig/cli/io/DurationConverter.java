package org.splicesig.cli.io;

import java.math.BigDecimal;
import java.time.Duration;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an argument such as {@code 50ms}, {@code 1.72ms} or {@code 1h30m}. */
public final class DurationConverter implements ITypeConverter<Duration> {
  private static final Pattern PART =
      Pattern.compile("\\G\\s*([0-9]{1,18}(?:\\.[0-9]{1,18})?|\\.[0-9]{1,18})\\s*(\\p{L}+)\\s*");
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
  private static final Duration LONGEST = Duration.ofDays(36_500);

  @Override
  public Duration convert(String text) {
    if (text.equals("0")) {
      return Duration.ZERO;
    }
    BigDecimal nanos = BigDecimal.ZERO;
    int end = -1;
    Matcher part = PART.matcher(text.toLowerCase(Locale.ROOT));
    for (Long unit; part.find() && (unit = NANOS.get(part.group(2))) != null; end = part.end()) {
      nanos = nanos.add(new BigDecimal(part.group(1)).multiply(BigDecimal.valueOf(unit)));
    }
    if (end != text.length()) {
      throw new TypeConversionException(
          "'" + text + "' is not a time such as 50ms; the units are ns, us, ms, s, m, h and d");
    }
    if (nanos.compareTo(BigDecimal.valueOf(LONGEST.toNanos())) > 0) {
      throw new TypeConversionException("'" + text + "' is over a hundred years");
    }
    return Duration.ofNanos(nanos.longValue());
  }
}
