package org.splicesig.replay.report;

import com.google.errorprone.annotations.FormatMethod;
import java.util.Locale;

/**
 * Builds an SVG image. Its attributes suit a light background, so it also works as a separate file.
 * A page restyles it through its classes and {@code currentColor}.
 */
final class Svg {
  /** Narrow enough that its text is still legible on a phone. */
  static final int WIDTH = 400;

  private final StringBuilder body = new StringBuilder();

  /** Appends markup. The caller escapes any text in it. */
  @FormatMethod
  void add(String format, Object... arguments) {
    body.append(String.format(Locale.ROOT, format, arguments));
  }

  void text(double x, double y, String anchor, String text) {
    add(
        "<text x='%.1f' y='%.1f' text-anchor='%s'>%s</text>",
        x, y, anchor, ReportWording.markup(text));
  }

  /** Opens a group in a series' colour. */
  void begin(String kind, SeriesStyle style) {
    add("<g class='%s %s' color='%s'>", kind, ReportWording.id(style), style.colour);
  }

  void end() {
    body.append("</g>\n");
  }

  /** Returns the {@code svg} element, with a title and description for screen readers. */
  String finish(double height, String title, String description) {
    return String.format(
        Locale.ROOT,
        "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %d %.0f' role='img' font-size='13'"
            + " font-family='sans-serif' fill='currentColor'><title>%s</title><desc>%s</desc>"
            + "%s</svg>",
        WIDTH,
        height,
        ReportWording.markup(title),
        ReportWording.markup(description),
        body);
  }
}
