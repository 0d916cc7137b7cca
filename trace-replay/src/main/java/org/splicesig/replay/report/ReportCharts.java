package org.splicesig.replay.report;

import static org.splicesig.SignMode.MERKLE;
import static org.splicesig.SignMode.SIMPLE;
import static org.splicesig.SignMode.SPLICED;
import static org.splicesig.replay.report.ReportWording.millis;
import static org.splicesig.replay.report.ReportWording.number;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.DoubleFunction;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.report.LineChart.Point;
import org.splicesig.replay.report.LineChart.Series;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Latency;
import org.splicesig.replay.result.Replay;
import org.splicesig.replay.result.Run;
import org.splicesig.replay.result.Stage;

/** The page's charts, each an HTML {@code figure}. A chart with no data says why instead. */
final class ReportCharts {
  /** A logarithmic axis has no zero, so a shorter wait is drawn as a microsecond. */
  private static final double LEAST_MILLIS = 0.001;

  private ReportCharts() {}

  /** Draws latency against load, with one point for each mode. */
  static String latency(Stage stage, Replay replay) {
    return latency(stage, replay.runs().stream().map(run -> onlyLoad(stage, run)).toList(), null);
  }

  /** Draws latency against load, with a curve for each mode. */
  static String latency(Stage stage, Capacity capacity) {
    return latency(
        stage, capacity.modes().stream().map(mode -> curve(stage, mode)).toList(), capacity);
  }

  private static String latency(Stage stage, List<Series> series, @Nullable Capacity capacity) {
    String title = ReportWording.capital(ReportWording.id(stage));
    if (isEmpty(series)) {
      return absent(
          title,
          stage == Stage.SIGNING
              ? "Nothing was signed."
              : "No reader waited for a message from another server.");
    }
    double[] waits = LineChart.values(series, Point::y);
    if (capacity != null) {
      waits = Arrays.copyOf(waits, waits.length + 1);
      waits[waits.length - 1] = capacity.p99();
    }
    double[] loads = LineChart.values(series, Point::x);
    if (capacity == null) {
      // Keeps a lone point clear of the frame.
      loads = Arrays.stream(loads).flatMap(load -> DoubleStream.of(load / 3, load * 3)).toArray();
    }
    LineChart chart =
        new LineChart(
                Axis.log("messages a second, all users", 10, loads, Axis::compact),
                Axis.log("p99 latency", 10, waits, ReportCharts::tick))
            .plot(series);
    if (capacity != null) {
      chart.level(capacity.p99(), "target, " + millis(capacity.p99()));
    }
    if (series.stream().flatMap(s -> s.points().stream()).anyMatch(Point::flagged)) {
      chart.flagMeans("overloaded");
    }
    String description = title + " latency against load";
    return figure(title, chart.finish(description, highest(series, ReportWording::millis)));
  }

  private static String tick(double millis) {
    return millis < 1 ? number(millis * 1000) + " \u00b5s" : millis(millis);
  }

  private static Series curve(Stage stage, Capacity.Mode mode) {
    Capacity.Curve curve = stage == Stage.SIGNING ? mode.signing() : mode.verifying();
    return series(
        mode.mode(),
        curve.points().stream().flatMap(p -> point(p.rate(), p.latency(), p.overloaded())));
  }

  private static Series onlyLoad(Stage stage, Run run) {
    Run.Overload overload = run.overload();
    return series(
        run.mode(),
        point(
            run.messages() / run.seconds(),
            stage == Stage.SIGNING ? run.signLatency() : run.latency(),
            overload != null && overload.stage() == stage));
  }

  private static Stream<Point> point(double rate, Latency latency, boolean overloaded) {
    return latency.count() == 0
        ? Stream.empty()
        : Stream.of(new Point(rate, Math.max(latency.p99(), LEAST_MILLIS), overloaded));
  }

  /** Draws one figure of each run's timeline. A run that was cut short ends in a cross. */
  static String overTime(
      String title, String unit, List<Run> runs, ToDoubleFunction<Run.Period> figure) {
    SpanUnit time = SpanUnit.of(runs.stream().mapToDouble(Run::seconds).max().orElse(0));
    List<Series> series = new ArrayList<>();
    for (Run run : runs) {
      List<Point> points = new ArrayList<>();
      for (Run.Period period : run.timeline()) {
        boolean stopped = RunFindings.cutShort(run) && points.size() == run.timeline().size() - 1;
        points.add(
            new Point(period.seconds() / time.seconds, figure.applyAsDouble(period), stopped));
      }
      series.add(series(run.mode(), points.stream()));
    }
    if (isEmpty(series)) {
      return absent(title, "Nothing was recorded.");
    }
    double[] ends = runs.stream().mapToDouble(run -> run.seconds() / time.seconds).toArray();
    LineChart chart =
        new LineChart(
                Axis.linear(ReportWording.id(time) + " since the start", ends),
                Axis.linear(unit, LineChart.values(series, Point::y)))
            .plot(series);
    if (runs.stream().anyMatch(RunFindings::cutShort)) {
      chart.flagMeans("cut short");
    }
    return figure(
        title, chart.finish(title + " over time", highest(series, v -> number(v) + " " + unit)));
  }

  static String batchSizes(List<Run> runs) {
    String title = "Batch sizes";
    List<Series> series = runs.stream().map(ReportCharts::batchShares).toList();
    if (isEmpty(series)) {
      return absent(title, "No batches were recorded.");
    }
    double[] sizes = LineChart.values(series, Point::x);
    return figure(
        title,
        new LineChart(
                Axis.log(
                    "messages in a batch, at most",
                    2,
                    sizes,
                    v -> ReportWording.count(Math.round(v))),
                Axis.linear("% of batches", LineChart.values(series, Point::y)))
            .plot(series)
            .finish(title, highest(series, v -> number(v) + "% of batches of one size")));
  }

  /** Sizes that no batch had are drawn as zero, or the line would pass over them. */
  private static Series batchShares(Run run) {
    SortedMap<Integer, Long> sizes = new TreeMap<>(run.batchSizes());
    for (long size = 1; !sizes.isEmpty() && size < sizes.lastKey(); size *= 2) {
      sizes.putIfAbsent((int) size, 0L);
    }
    double total = sizes.values().stream().mapToDouble(Long::doubleValue).sum();
    return series(
        run.mode(),
        sizes.entrySet().stream()
            .map(e -> new Point(e.getKey(), 100 * e.getValue() / total, false)));
  }

  static String bytesPerMessage(List<Run> runs) {
    String title = "Bytes per message";
    List<BarChart.Bar> bars = new ArrayList<>();
    for (Run run : runs) {
      if (run.signatures() > 0 && Double.isFinite(run.signatureBytes())) {
        String figure =
            Wording.groupedCount(Math.round(run.signatureBytes()), "byte")
                + (RunFindings.cutShort(run) ? ", until cut short" : "");
        bars.add(
            new BarChart.Bar(
                ReportWording.title(run.mode()), style(run.mode()), run.signatureBytes(), figure));
      }
    }
    return bars.isEmpty()
        ? absent(title, "Nothing was signed.")
        : figure(title, BarChart.draw("Mean size of a message's signature", bars));
  }

  static String absent(String title, String reason) {
    return figure(title, "<p class='absent'>" + ReportWording.markup(reason) + "</p>");
  }

  private static String figure(String title, String content) {
    return "<figure><figcaption>"
        + ReportWording.markup(title)
        + "</figcaption>"
        + content
        + "</figure>\n";
  }

  private static boolean isEmpty(List<Series> series) {
    return series.stream().allMatch(s -> s.points().isEmpty());
  }

  /** Describes a chart for screen readers, by the highest value of each series. */
  private static String highest(List<Series> series, DoubleFunction<String> format) {
    List<String> parts = new ArrayList<>();
    for (Series one : series) {
      one.points().stream()
          .mapToDouble(Point::y)
          .max()
          .ifPresent(max -> parts.add(one.name() + " reaches " + format.apply(max) + "."));
    }
    return String.join(" ", parts);
  }

  private static Series series(SignMode mode, Stream<Point> points) {
    return new Series(ReportWording.title(mode), style(mode), points.toList());
  }

  private static SeriesStyle style(SignMode mode) {
    return switch (mode) {
      case SIMPLE -> SeriesStyle.BROAD;
      case MERKLE -> SeriesStyle.DASHED;
      case SPLICED -> SeriesStyle.FINE;
    };
  }
}
