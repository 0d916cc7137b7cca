package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.ResultTable.text;

import java.util.ArrayList;
import java.util.List;
import org.splicesig.replay.report.BarChart.Bar;
import org.splicesig.replay.report.SeriesStyle;

/** Draws a report as an SVG. */
final class Plot {
  static final String SWEEP = "batch_size";
  static final String BATCH = "batch";
  static final String SIGN = "sign, CPU ns";
  static final String VERIFY = "verify, CPU ns";
  static final String BYTES = "signature, bytes";

  /** The longest bar, as a multiple of its target, so that one ratio cannot dwarf the others. */
  private static final double LONGEST_BAR = 2.1;

  private Plot() {}

  static boolean draws(ScorecardPart<?> part) {
    return part.type() == Ratio.class || part.name().equals(SWEEP);
  }

  static String of(ScorecardReport report) {
    ChartGrid charts = new ChartGrid(2);
    if (!report.rows().isEmpty()) {
      charts.addBars("Speed over the baseline's, with its quartiles", bars(report));
    }
    ResultTable sweep = report.extras().get(SWEEP);
    if (sweep != null) {
      charts.addLines("Cost of a message", sweep, BATCH, "CPU ns", "sign", "verify");
      charts.addLines("Size of a signature", sweep, BATCH, "bytes", "signature");
    }
    return charts.svg("Speed against its targets, and cost and size against batch size");
  }

  /** Scales each ratio by its target, so that one bar stands for all the targets. */
  private static List<Bar> bars(ScorecardReport report) {
    List<Bar> bars = new ArrayList<>();
    bars.add(new Bar("target", SeriesStyle.DASHED, 1, "a bar this long meets it"));
    report.forEachRow(
        (row, ratio) -> {
          boolean met = ratio.ratio() >= row.target();
          String figure =
              "%s× (%s), %s %s×"
                  .formatted(
                      text(ratio.ratio()),
                      ratio.quartiles(),
                      met ? "target" : "short of",
                      text(row.target()));
          double length = Math.min(ratio.ratio() / row.target(), LONGEST_BAR);
          bars.add(
              new Bar(
                  row.part().name(), met ? SeriesStyle.FINE : SeriesStyle.BROAD, length, figure));
        });
    return bars;
  }
}
