package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.SvgCanvas.BLUE;
import static org.splicesig.benchmarks.SvgCanvas.GREY;
import static org.splicesig.benchmarks.SvgCanvas.ORANGE;

import java.util.Arrays;
import java.util.function.DoubleUnaryOperator;
import java.util.stream.Stream;

/** Draws a report as an SVG. */
final class Plot {
  static final String SWEEP = "batch_size";
  static final String BATCH = "batch";
  static final String SIGN = "sign, CPU ns";
  static final String VERIFY = "verify, CPU ns";
  static final String BYTES = "signature, bytes";

  private static final int WIDTH = 720;
  private static final int CHART_WIDTH = 270;
  private static final int CHART_HEIGHT = 150;

  private final SvgCanvas canvas = new SvgCanvas();
  private int y = 20;

  private Plot() {}

  static boolean draws(ScorecardPart<?> part) {
    return part.type() == Ratio.class || part.name().equals(SWEEP);
  }

  static String of(ScorecardReport report) {
    Plot plot = new Plot();
    if (!report.rows().isEmpty()) {
      plot.ratios(report);
    }
    ResultTable sweep = report.extras().get(SWEEP);
    if (sweep != null) {
      plot.sweep(sweep);
    }
    return plot.canvas.svg(
        "Speed against its targets, and cost and size against batch size", WIDTH, plot.y);
  }

  /** Draws each ratio as a fraction of its target, so that all the targets lie on one line. */
  private void ratios(ScorecardReport report) {
    int left = 110;
    int target = 200;
    DoubleUnaryOperator x = share -> left + target * Math.min(share, 2.1);
    canvas.text(0, y, "start", GREY, "Speed over the baseline's, with its quartiles");
    canvas.text(left + target, y + 20, "middle", GREY, "target");
    y += 26;
    int top = y;
    report.forEachRow(
        (row, ratio) -> {
          boolean met = ratio.ratio() >= row.target();
          String colour = met ? BLUE : ORANGE;
          DoubleUnaryOperator at = value -> x.applyAsDouble(value / row.target());
          y += 22;
          canvas.text(left - 8, y - 4, "end", GREY, row.part().name());
          canvas.line(left, y - 8, at.applyAsDouble(ratio.ratio()), y - 8, colour, 14);
          canvas.line(
              at.applyAsDouble(ratio.low()), y - 8, at.applyAsDouble(ratio.high()), y - 8, GREY, 3);
          String verdict = met ? "×, target " : "×, short of ";
          String label =
              ResultTable.text(ratio.ratio()) + verdict + ResultTable.text(row.target()) + "×";
          canvas.text(x.applyAsDouble(2.1) + 10, y - 4, "start", colour, label);
        });
    canvas.line(left + target, top, left + target, y + 4, GREY, 1.5);
    y += 40;
  }

  private void sweep(ResultTable table) {
    double[] batches = table.column(BATCH);
    double[] sign = table.column(SIGN);
    double[] verify = table.column(VERIFY);
    double[] bytes = table.column(BYTES);
    canvas.text(0, y, "start", GREY, "CPU a message, ns");
    canvas.text(200, y, "start", BLUE, "signing");
    canvas.text(270, y, "start", ORANGE, "verifying");
    canvas.text(390, y, "start", GREY, "Signature, bytes");
    y += 20 + CHART_HEIGHT;

    double[] costs =
        Stream.of(sign, verify).flatMapToDouble(Arrays::stream).map(Math::log10).sorted().toArray();
    double low = Math.floor(costs[0]);
    double high = Math.floor(costs[costs.length - 1]) + 1;
    Chart cost = new Chart(70, batches, value -> (Math.log10(value) - low) / (high - low));
    for (int power = (int) low; power <= high; power++) {
      cost.rule(Math.pow(10, power));
    }
    cost.curve(sign, BLUE);
    cost.curve(verify, ORANGE);

    int most = 200 * (int) Math.ceil(Arrays.stream(bytes).max().orElseThrow() / 200);
    Chart size = new Chart(430, batches, value -> value / most);
    for (int value = 0; value <= most; value += 200) {
      size.rule(value);
    }
    size.curve(bytes, BLUE);
    y += 46;
  }

  /** A chart whose base is at the current {@code y}, with batch size on a logarithmic axis. */
  private final class Chart {
    private final int left;
    private final double[] xs;
    private final DoubleUnaryOperator height;

    Chart(int left, double[] batches, DoubleUnaryOperator share) {
      this.left = left;
      height = value -> y - CHART_HEIGHT * share.applyAsDouble(value);
      double span = Math.log(batches[batches.length - 1]);
      xs = Arrays.stream(batches).map(b -> left + CHART_WIDTH * Math.log(b) / span).toArray();
      for (int i = 0; i < xs.length; i += 2) {
        canvas.text(xs[i], y + 18, "middle", GREY, ResultTable.text((int) batches[i]));
      }
      canvas.text(left + CHART_WIDTH / 2.0, y + 36, "middle", GREY, "messages a batch");
    }

    void rule(double value) {
      double at = height.applyAsDouble(value);
      canvas.line(left, at, left + CHART_WIDTH, at, GREY, 0.4);
      canvas.text(left - 8, at + 4, "end", GREY, ResultTable.text(value));
    }

    void curve(double[] values, String colour) {
      canvas.curve(xs, Arrays.stream(values).map(height).toArray(), colour);
    }
  }
}
