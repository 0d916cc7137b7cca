package org.splicesig.replay.report;

import static org.splicesig.SignMode.MERKLE;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;
import org.splicesig.SignMode;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.result.Basis;
import org.splicesig.replay.result.Capacity;

/** Figures and names as people read them, in ASCII whatever the locale. */
final class ReportWording {
  /** Stands for a figure that does not exist. */
  static final String NONE = "-";

  private static final MathContext THREE_DIGITS = new MathContext(3);
  private static final List<String> BYTE_UNITS = List.of("B", "kB", "MB", "GB", "TB", "PB");
  private static final List<String> LARGE_UNITS = List.of("million", "billion", "trillion");

  private ReportWording() {}

  /** Returns an exact count, such as "12,345". */
  static String count(long n) {
    return String.format(Locale.ROOT, "%,d", n);
  }

  /** Returns three significant digits, such as "12,300" or "0.0123". */
  static String number(double value) {
    if (!Double.isFinite(value)) {
      return NONE;
    }
    BigDecimal rounded = BigDecimal.valueOf(value).round(THREE_DIGITS).stripTrailingZeros();
    return Math.abs(value) >= 100
        ? String.format(Locale.ROOT, "%,.0f", rounded)
        : rounded.toPlainString();
  }

  /** Returns up to six significant digits, for a figure that may be typed into a flag. */
  static String exact(double value) {
    BigDecimal rounded = BigDecimal.valueOf(value).round(new MathContext(6)).stripTrailingZeros();
    return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
  }

  /** Returns a count that may be huge, such as "12,300" or "1.23 billion". */
  static String large(double value) {
    int unit = -1;
    if (value >= 999_500) {
      for (value /= 1e6, unit++; value >= 999.5 && unit < LARGE_UNITS.size() - 1; unit++) {
        value /= 1000;
      }
    }
    return number(value) + (unit < 0 ? "" : " " + LARGE_UNITS.get(unit));
  }

  /** Returns a cost, which has no currency because the prices have none. */
  static String money(double cost) {
    return cost >= 0.1 && cost < 100 ? String.format(Locale.ROOT, "%.2f", cost) : large(cost);
  }

  /** Returns a core's busy share, which is often tiny. */
  static String busy(double share) {
    return share < 0.01 ? "under 1%" : percent(share);
  }

  static String percent(double share) {
    // Rounding must not turn "nearly all" into "all".
    return (share < 1 ? Math.min(99, Math.round(share * 100)) : Math.round(share * 100)) + "%";
  }

  static String millis(double millis) {
    if (!Double.isFinite(millis)) {
      return NONE;
    }
    return millis < 999.5 ? number(millis) + " ms" : number(millis / 1000) + " s";
  }

  static String span(double seconds) {
    SpanUnit unit = SpanUnit.of(seconds);
    return number(seconds / unit.seconds) + " " + unit.symbol;
  }

  static String bytes(double bytes) {
    if (!Double.isFinite(bytes)) {
      return NONE;
    }
    int unit = 0;
    for (; bytes >= 999.5 && unit < BYTE_UNITS.size() - 1; unit++) {
      bytes /= 1000;
    }
    return number(bytes) + " " + BYTE_UNITS.get(unit);
  }

  /** Returns a constant as flags and JSON spell it. */
  static String id(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT);
  }

  static String id(Capacity.Choice choice) {
    SignMode mode = choice.mode();
    return mode == null ? "plain" : id(mode);
  }

  static String name(Capacity.Choice choice) {
    SignMode mode = choice.mode();
    return mode == null ? "plain signatures" : name(mode) + " mode";
  }

  /** Returns a mode as it is written inside a sentence. */
  static String name(SignMode mode) {
    return mode == MERKLE ? "Merkle" : id(mode);
  }

  /** Returns a mode as it begins a sentence or heads a column. */
  static String title(SignMode mode) {
    return capital(id(mode));
  }

  static String capital(String text) {
    return text.substring(0, 1).toUpperCase(Locale.ROOT) + text.substring(1);
  }

  static String kind(Basis basis) {
    return basis.virtualTime() ? "modelled" : "measured";
  }

  static String clock(Basis basis) {
    return basis.virtualTime()
        ? "virtual time, so every latency and rate is modelled"
        : "real time, so latencies and rates are measured";
  }

  static String stream(Basis basis) {
    return switch (basis.stream()) {
      case CONVERSATION -> "conversation, so each message is signed once";
      case SERVER -> "server, so each message is signed once for each destination";
    };
  }

  /** Makes text safe in an HTML or SVG element, or in a quoted attribute. */
  static String markup(String text) {
    return Wording.printable(text)
        .replace("&", "&amp;")
        .replace("<", "&lt;")
        .replace(">", "&gt;")
        .replace("\"", "&quot;")
        .replace("'", "&#39;");
  }
}
