package org.splicesig.internal;

import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks of callers' arguments, each throwing an IllegalArgumentException that names the value. */
public final class Require {
  private static final int MAX_NAME_CHARS = 1024;

  /** Longer durations are clamped to this, so that arithmetic on times cannot overflow. */
  private static final Duration FOREVER = Duration.ofDays(36_500);

  private static final Pattern ADDRESS =
      Pattern.compile("(?:\\[([0-9A-Fa-f:.]+)]|([\\w.-]+)):([0-9]{1,5})");

  private Require() {}

  public static int inRange(String what, int value, int min, int max) {
    if (value < min || value > max) {
      throw new IllegalArgumentException(
          what + " must be from " + min + " to " + max + ", not " + value);
    }
    return value;
  }

  public static String name(String what, String name) {
    if (name.length() > MAX_NAME_CHARS) {
      throw new IllegalArgumentException(
          what + " has at most " + MAX_NAME_CHARS + " characters, not " + name.length());
    }
    return name;
  }

  public static long nanos(String what, Duration duration) {
    if (duration.isNegative()) {
      throw new IllegalArgumentException(what + " must not be negative: " + duration);
    }
    return (duration.compareTo(FOREVER) < 0 ? duration : FOREVER).toNanos();
  }

  public static long positiveNanos(String what, Duration duration) {
    if (duration.isZero()) {
      throw new IllegalArgumentException(what + " must be longer than zero");
    }
    return nanos(what, duration);
  }

  /** Parses {@code HOST:PORT} or {@code [IPV6]:PORT}, without resolving it. */
  public static InetSocketAddress hostAndPort(String text) {
    Matcher parts = ADDRESS.matcher(text);
    int port = parts.matches() ? Integer.parseInt(parts.group(3)) : 0;
    if (port < 1 || port > 65_535) {
      throw new IllegalArgumentException(
          "an address is HOST:PORT or [IPV6]:PORT, with a port from 1 to 65535");
    }
    return InetSocketAddress.createUnresolved(
        parts.group(1) != null ? parts.group(1) : parts.group(2), port);
  }
}
