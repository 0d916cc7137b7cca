package org.splicesig.replay.report;

import java.util.List;
import java.util.stream.Collectors;

/** Draws a few values as SVG bars from zero, each with its name and figure written above it. */
public final class BarChart {
  /** The height of each bar with its caption. */
  public static final int ROW = 54;

  /** One value, and how it is written. */
  public record Bar(String name, SeriesStyle style, double value, String figure) {}

  private BarChart() {}

  public static String draw(String title, List<Bar> bars) {
    double max = bars.stream().mapToDouble(Bar::value).max().orElse(0);
    Svg svg = new Svg();
    int top = 0;
    for (Bar bar : bars) {
      svg.text(2, top + 22, "start", bar.name + ": " + bar.figure);
      svg.begin("series", bar.style);
      svg.add(
          "<rect x='2' y='%d' width='%.1f' height='18' rx='2' fill='currentColor'/>",
          top + 29, max > 0 ? (Svg.WIDTH - 22) * bar.value / max : 0.0);
      svg.end();
      top += ROW;
    }
    return svg.finish(
        top,
        title,
        bars.stream().map(bar -> bar.name + ": " + bar.figure).collect(Collectors.joining("; ")));
  }
}
