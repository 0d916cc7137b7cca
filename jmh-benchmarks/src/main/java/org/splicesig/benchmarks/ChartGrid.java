package org.splicesig.benchmarks;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.stream.IntStream;
import org.splicesig.replay.report.Axis;
import org.splicesig.replay.report.BarChart;
import org.splicesig.replay.report.LineChart;
import org.splicesig.replay.report.LineChart.Point;
import org.splicesig.replay.report.LineChart.Series;
import org.splicesig.replay.report.SeriesStyle;

/** Stacks the replayer's charts in columns, as one SVG. Its white background suits any page. */
public final class ChartGrid {
  private static final List<SeriesStyle> STYLES =
      List.of(SeriesStyle.FINE, SeriesStyle.DASHED, SeriesStyle.BROAD);
  private static final int CHART_WIDTH = 400;
  private static final int LINES_HEIGHT = 304;
  private static final int TITLE_HEIGHT = 32;
  private static final int MARGIN = 12;

  private final StringBuilder body = new StringBuilder();
  private final int[] heights;

  public ChartGrid(int columns) {
    heights = new int[columns];
  }

  /**
   * Draws the columns "NAME, unit", for up to three names. An axis is logarithmic if its values are
   * positive and span a factor of ten.
   */
  public void addLines(
      String title, ResultTable table, String across, String unit, String... names) {
    double[] xs = table.column(across);
    List<Series> series = new ArrayList<>();
    for (String name : names) {
      double[] ys = table.column(name + ", " + unit);
      List<Point> points =
          IntStream.range(0, xs.length).mapToObj(i -> new Point(xs[i], ys[i], false)).toList();
      series.add(new Series(name, STYLES.get(series.size()), points));
    }
    LineChart chart =
        new LineChart(axis(across, xs), axis(unit, LineChart.values(series, Point::y)));
    add(title, chart.plot(series).finish(title, unit + " against " + across), LINES_HEIGHT);
  }

  void addBars(String title, List<BarChart.Bar> bars) {
    add(title, BarChart.draw(title, bars), BarChart.ROW * bars.size());
  }

  private static Axis axis(String title, double[] values) {
    DoubleSummaryStatistics range = Arrays.stream(values).summaryStatistics();
    return range.getMin() > 0 && range.getMax() >= 10 * range.getMin()
        ? Axis.log(title, 10, values, Axis::compact)
        : Axis.linear(title, values);
  }

  /** Puts a chart at the foot of the shortest column. */
  private void add(String title, String chart, int height) {
    int column = 0;
    for (int i = 1; i < heights.length; i++) {
      column = heights[i] < heights[column] ? i : column;
    }
    body.append(
        """
        <g transform='translate(%s %s)'><text y='24' font-weight='bold'>%s</text>
        <svg y='%s' width='%s' height='%s'>%s</svg></g>
        """
            .formatted(
                MARGIN + column * (CHART_WIDTH + MARGIN),
                heights[column],
                title,
                TITLE_HEIGHT,
                CHART_WIDTH,
                height,
                chart));
    heights[column] += TITLE_HEIGHT + height;
  }

  public String svg(String title) {
    int width = MARGIN + heights.length * (CHART_WIDTH + MARGIN);
    return """
        <svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 %s %s' width='%1$s' role='img' \
        font-family='sans-serif' font-size='14'><title>%s</title>
        <rect width='100%%' height='100%%' fill='#fff'/>
        %s</svg>
        """
        .formatted(width, MARGIN + Arrays.stream(heights).max().orElseThrow(), title, body);
  }
}
