package org.splicesig.replay.report;

import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.function.ToDoubleFunction;
import java.util.stream.Collectors;

/** Draws series against two axes as SVG, with a legend below. It knows nothing of replays. */
public final class LineChart {
  private static final double LEFT = 80;
  private static final double RIGHT = Svg.WIDTH - 20;
  private static final double TOP = 12;
  private static final double BOTTOM = 208;
  private static final double LEGEND_TOP = BOTTOM + 64;
  private static final double LEGEND_ROW = 20;
  private static final double CHARACTER_WIDTH = 7.4;

  /** A longer series has markers on only some points. */
  private static final int MOST_MARKERS = 24;

  /** One value. A flagged point is drawn as a cross. */
  public record Point(double x, double y, boolean flagged) {}

  /** One line, whose points are in ascending order of x. */
  public record Series(String name, SeriesStyle style, List<Point> points) {
    /** Drops points with a NaN or infinite coordinate. */
    public Series {
      points = points.stream().filter(p -> Double.isFinite(p.x) && Double.isFinite(p.y)).toList();
    }
  }

  private final Svg svg = new Svg();
  private final Axis x;
  private final Axis y;
  private double legendX = 0;
  private double legendY = LEGEND_TOP;

  /** Starts a chart, to be used by one thread and finished once. */
  public LineChart(Axis x, Axis y) {
    this.x = x;
    this.y = y;
    for (double tick : x.ticks()) {
      grid(left(tick), TOP, left(tick), BOTTOM);
      svg.text(left(tick), BOTTOM + 19, "middle", x.label().apply(tick));
    }
    for (double tick : y.ticks()) {
      grid(LEFT, top(tick), RIGHT, top(tick));
      svg.text(LEFT - 8, top(tick) + 4, "end", y.label().apply(tick));
    }
    svg.add(
        "<path d='M%.0f %.0fV%.0fH%.0f' fill='none' stroke='currentColor' opacity='.6'/>",
        LEFT, TOP, BOTTOM, RIGHT);
    svg.text((LEFT + RIGHT) / 2, BOTTOM + 39, "middle", x.title());
    svg.add("<g transform='rotate(-90)'>");
    svg.text(-(TOP + BOTTOM) / 2, 13, "middle", y.title());
    svg.end();
  }

  /** Returns one coordinate of every point, from which to make an axis. */
  public static double[] values(List<Series> series, ToDoubleFunction<Point> coordinate) {
    return series.stream().flatMap(s -> s.points.stream()).mapToDouble(coordinate).toArray();
  }

  /** Draws a horizontal line, such as a target. */
  LineChart level(double value, String name) {
    dotted("level", LEFT, RIGHT, top(value));
    double key = legend(name);
    dotted("key", key, key + 26, legendY);
    return this;
  }

  /** Draws the series, the widest line first. */
  public LineChart plot(List<Series> series) {
    List<Series> ordered = series.stream().sorted(Comparator.comparing(Series::style)).toList();
    for (int i = 0; i < ordered.size(); i++) {
      draw(ordered.get(i), (i + 0.5) / ordered.size());
    }
    return this;
  }

  /** Says in the legend what a flagged point means. */
  LineChart flagMeans(String name) {
    double key = legend(name);
    cross(key + 13, legendY);
    return this;
  }

  public String finish(String title, String description) {
    return svg.finish(legendY + 12, title, description);
  }

  private void draw(Series series, double turn) {
    List<Point> points = series.points;
    if (points.isEmpty()) {
      return;
    }
    SeriesStyle style = series.style;
    svg.begin("series", style);
    line(style, points.stream().map(p -> at(left(p.x), top(p.y))).collect(Collectors.joining(" ")));
    // Each series offsets its markers, so that those of coinciding lines do not hide each other.
    int stride = points.size() <= MOST_MARKERS ? 1 : points.size() / 5;
    for (int i = (int) (stride * turn); i < points.size(); i += stride) {
      if (!points.get(i).flagged) {
        marker(style, left(points.get(i).x), top(points.get(i).y));
      }
    }
    points.stream().filter(Point::flagged).forEach(p -> cross(left(p.x), top(p.y)));
    svg.end();

    double key = legend(series.name);
    svg.begin("key", style);
    line(style, at(key, legendY) + " " + at(key + 26, legendY));
    marker(style, key + 13, legendY);
    svg.end();
  }

  /** Writes a name in the legend, and returns where its key goes. */
  private double legend(String name) {
    double width = 44 + CHARACTER_WIDTH * name.length();
    if (legendX + width > Svg.WIDTH) {
      legendX = 0;
      legendY += LEGEND_ROW;
    }
    double key = legendX + 4;
    svg.text(key + 32, legendY + 4, "start", name);
    legendX += width;
    return key;
  }

  private void grid(double x1, double y1, double x2, double y2) {
    svg.add("<path d='M%sL%s' stroke='currentColor' opacity='.14'/>", at(x1, y1), at(x2, y2));
  }

  private void dotted(String kind, double from, double to, double height) {
    svg.add(
        "<path class='%s' d='M%sH%.1f' stroke='currentColor' stroke-width='1.5'"
            + " stroke-dasharray='2 3'/>",
        kind, at(from, height), to);
  }

  private void line(SeriesStyle style, String points) {
    svg.add(
        "<polyline points='%s' fill='none' stroke='currentColor' stroke-width='%s'"
            + " stroke-opacity='%s' stroke-dasharray='%s' stroke-linejoin='round'/>",
        points, style.width, style.opacity, style.dashes);
  }

  private void marker(SeriesStyle style, double left, double top) {
    svg.add(
        "<path class='marker' d='M%s%s' fill='#fff' stroke='currentColor' stroke-width='1.5'/>",
        at(left, top), style.marker);
  }

  private void cross(double left, double top) {
    svg.add(
        "<path class='flag' d='M%sm-5-5l10 10m0-10l-10 10' stroke='currentColor'"
            + " stroke-width='2.4'/>",
        at(left, top));
  }

  private static String at(double left, double top) {
    return String.format(Locale.ROOT, "%.1f,%.1f", left, top);
  }

  private double left(double value) {
    return LEFT + x.position(value) * (RIGHT - LEFT);
  }

  private double top(double value) {
    return BOTTOM - y.position(value) * (BOTTOM - TOP);
  }
}
