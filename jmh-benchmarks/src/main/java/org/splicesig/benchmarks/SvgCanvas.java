package org.splicesig.benchmarks;

import java.util.Locale;

/**
 * Builds an SVG. It has no background, and uses mid-tone colours that are legible on both light and
 * dark pages.
 */
public final class SvgCanvas {
  public static final String GREY = "#7a828c";
  public static final String BLUE = "#2f81d8";
  public static final String ORANGE = "#cf6a14";

  private final StringBuilder svg = new StringBuilder();

  public String svg(String title, int width, int height) {
    return """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %s %s" width="%1$s" role="img" \
        font-family="sans-serif" font-size="13">
        <title>%s</title>
        %s</svg>
        """
        .formatted(width, height, title, svg);
  }

  public void curve(double[] xs, double[] ys, String colour) {
    for (int i = 1; i < xs.length; i++) {
      line(xs[i - 1], ys[i - 1], xs[i], ys[i], colour, 2);
    }
  }

  public void line(double x1, double y1, double x2, double y2, String colour, double width) {
    svg.append(
        String.format(
            Locale.ROOT,
            "<path d=\"M%.1f %.1fL%.1f %.1f\" stroke=\"%s\" stroke-width=\"%s\"/>\n",
            x1,
            y1,
            x2,
            y2,
            colour,
            width));
  }

  public void text(double x, double baseline, String anchor, String colour, String text) {
    svg.append(
        String.format(
            Locale.ROOT,
            "<text x=\"%.0f\" y=\"%.0f\" text-anchor=\"%s\" fill=\"%s\">%s</text>\n",
            x,
            baseline,
            anchor,
            colour,
            text));
  }
}
