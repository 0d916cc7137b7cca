package org.splicesig.cli.io;

import java.time.Duration;
import java.util.Locale;
import org.splicesig.internal.io.Durations;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.TypeConversionException;

/** Reads an argument such as {@code 50ms}, {@code 1.72ms} or {@code 1h30m}. */
public final class DurationConverter implements ITypeConverter<Duration> {
  private static final Duration LONGEST = Duration.ofDays(36_500);

  @Override
  public Duration convert(String text) {
    Duration duration =
        Durations.parse(text.toLowerCase(Locale.ROOT))
            .orElseThrow(
                () ->
                    new TypeConversionException(
                        "'"
                            + text
                            + "' is not a time such as 50ms; the units are ns, us, ms, s, m, h and d"));
    if (duration.compareTo(LONGEST) > 0) {
      throw new TypeConversionException("'" + text + "' is over a hundred years");
    }
    return duration;
  }
}
