package org.splicesig.benchmarks.witness;

import static org.splicesig.benchmarks.SvgCanvas.BLUE;
import static org.splicesig.benchmarks.SvgCanvas.GREY;
import static org.splicesig.benchmarks.SvgCanvas.ORANGE;

import java.util.Arrays;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.function.DoubleUnaryOperator;
import org.splicesig.benchmarks.ResultTable;
import org.splicesig.benchmarks.SvgCanvas;

/** Small charts, three to a row, of the same three series on logarithmic scales. */
final class ChartGrid {
  private static final List<String> COLOURS = List.of(BLUE, ORANGE, GREY);
  private static final int ACROSS = 3;
  private static final int PANEL_WIDTH = 310;
  private static final int PANEL_HEIGHT = 240;
  private static final int CHART_WIDTH = 220;
  private static final int CHART_HEIGHT = 150;
  private static final int LEGEND_HEIGHT = 36;

  private final SvgCanvas canvas = new SvgCanvas();
  private final List<String> series;
  private int count;

  ChartGrid(String first, String second, String third) {
    series = List.of(first, second, third);
    for (int i = 0; i < series.size(); i++) {
      canvas.line(110 * i, 12, 110 * i + 24, 12, COLOURS.get(i), 2);
      canvas.text(110 * i + 30, 16, "start", COLOURS.get(i), series.get(i));
    }
  }

  /** Draws the columns "SERIES, unit". The x axis is logarithmic too, unless it starts at zero. */
  void add(String title, ResultTable table, String across, String unit) {
    int left = count % ACROSS * PANEL_WIDTH + 58;
    int top = count / ACROSS * PANEL_HEIGHT + LEGEND_HEIGHT;
    int bottom = top + 32 + CHART_HEIGHT;
    count++;
    canvas.text(left - 58, top + 14, "start", GREY, title);
    canvas.text(left + CHART_WIDTH / 2.0, bottom + 36, "middle", GREY, across);

    double[] xs = table.column(across);
    DoubleUnaryOperator scale = xs[0] == 0 ? value -> value : value -> Math.log(value / xs[0]);
    double span = scale.applyAsDouble(xs[xs.length - 1]);
    DoubleUnaryOperator x = value -> left + CHART_WIDTH * scale.applyAsDouble(value) / span;
    for (int i = 0; i < xs.length; i += xs.length > 5 ? 2 : 1) {
      canvas.text(x.applyAsDouble(xs[i]), bottom + 18, "middle", GREY, ResultTable.text(xs[i]));
    }

    List<double[]> curves = series.stream().map(name -> table.column(name + ", " + unit)).toList();
    DoubleSummaryStatistics range =
        curves.stream().flatMapToDouble(Arrays::stream).map(Math::log10).summaryStatistics();
    int low = (int) Math.floor(range.getMin());
    int high = (int) Math.floor(range.getMax()) + 1;
    DoubleUnaryOperator y =
        value -> bottom - CHART_HEIGHT * (Math.log10(value) - low) / (high - low);
    for (int power = low; power <= high; power++) {
      double at = y.applyAsDouble(Math.pow(10, power));
      canvas.line(left, at, left + CHART_WIDTH, at, GREY, 0.4);
      canvas.text(left - 8, at + 4, "end", GREY, ResultTable.text(Math.pow(10, power)));
    }
    double[] columns = Arrays.stream(xs).map(x).toArray();
    for (int curve = 0; curve < curves.size(); curve++) {
      canvas.curve(columns, Arrays.stream(curves.get(curve)).map(y).toArray(), COLOURS.get(curve));
    }
  }

  String svg(String title) {
    int rows = (count + ACROSS - 1) / ACROSS;
    return canvas.svg(title, ACROSS * PANEL_WIDTH, LEGEND_HEIGHT + rows * PANEL_HEIGHT);
  }
}
