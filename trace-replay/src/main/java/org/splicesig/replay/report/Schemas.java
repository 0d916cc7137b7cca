package org.splicesig.replay.report;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.splicesig.replay.result.Basis;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Latency;
import org.splicesig.replay.result.Replay;
import org.splicesig.replay.result.Run;

/**
 * The keys of the JSON output, and so the columns of the CSV. Each {@link Schema#of} supplies the
 * keys of a record's leading components, so renaming one of those changes the output.
 */
final class Schemas {
  private static final Schema<Latency> LATENCY = Schema.of(Latency.class);

  private static final Schema<Basis> BASIS =
      new Schema<Basis>()
          .value("trace", Basis::trace)
          .value("figures", ReportWording::kind)
          .value("virtual_time", Basis::virtualTime)
          .value("stream", Basis::stream)
          .value("servers", Basis::servers)
          .value("seed", Basis::seed)
          .texts("understanding", Basis::understanding)
          .texts("measured", Basis::measured)
          .texts("modelled", Basis::modelled)
          .texts("notes", Basis::notes);

  private static final Schema<Recommendation> RECOMMENDATION =
      Schema.of(Recommendation.class).texts("details", Recommendation::details);

  private static final Schema<Map.Entry<Integer, Long>> BATCH_SIZE =
      new Schema<Map.Entry<Integer, Long>>()
          .value("up_to", Map.Entry::getKey)
          .value("batches", Map.Entry::getValue);

  static final Schema<Run> RUN =
      Schema.of(Run.class)
          .value("overloaded", run -> run.overload() != null)
          .object("overload", Run::overload, Schema.of(Run.Overload.class))
          .object("latency_ms", Run::latency, LATENCY)
          .object("sign_latency_ms", Run::signLatency, LATENCY)
          .object("generator_lag_ms", Run::generatorLag, LATENCY)
          .value("signature_bytes", Run::signatureBytes)
          .object("busiest", Run::busiest, Schema.of(Run.Busiest.class))
          .array("batch_sizes", run -> run.batchSizes().entrySet(), BATCH_SIZE)
          .array("timeline", Run::timeline, Schema.of(Run.Period.class));

  static final Schema<Replay> REPLAY =
      new Schema<Replay>()
          .array("runs", Replay::runs, RUN)
          .object("basis", Replay::basis, BASIS)
          .object("recommendation", Recommendation::of, RECOMMENDATION);

  private static final Schema<Capacity.Window> WINDOW =
      Schema.of(Capacity.Window.class).value("rate", Capacity.Window::rate);

  private static final Schema<Capacity.Point> POINT =
      Schema.of(Capacity.Point.class)
          .object("latency_ms", Capacity.Point::latency, LATENCY)
          .value("overloaded", Capacity.Point::overloaded)
          .value("key_operations_per_second", Capacity.Point::keyOperationsPerSecond)
          .value("signature_bytes", Capacity.Point::signatureBytes);

  private static final Schema<Capacity.Curve> CURVE =
      Schema.of(Capacity.Curve.class).array("points", Capacity.Curve::points, POINT);

  private static final Schema<Capacity.Month> MONTH =
      Schema.of(Capacity.Month.class).value("cost", Capacity.Month::cost);

  private static final Schema<Capacity.Sizing> SIZING =
      Schema.of(Capacity.Sizing.class)
          .object("settings", Capacity.Sizing::settings, Schema.of(Capacity.Settings.class))
          .object("month", Capacity.Sizing::month, MONTH)
          .object(
              "fleet",
              Capacity.Sizing::fleet,
              Schema.of(Capacity.Totals.class)
                  .object("month", Capacity.Totals::month, MONTH)
                  .object("month_at_peak", Capacity.Totals::monthAtPeak, MONTH));

  private static final Schema<Capacity.Choice> PLAIN =
      new Schema<Capacity.Choice>()
          .object("sizing", Capacity.Choice::sizing, SIZING)
          .value("lowest_cap", Capacity.Choice::lowestCap);

  private static final Schema<Capacity> ONE_CALL_EACH =
      new Schema<Capacity>()
          .object("month", Capacity::oneCallEach, MONTH)
          .object("month_at_peak", Capacity::oneCallEachAtPeak, MONTH);

  static final Schema<Capacity.Mode> MODE =
      Schema.of(Capacity.Mode.class)
          .value("peak_rate", Capacity.Mode::peakRate)
          .value("bottleneck", Capacity.Mode::bottleneck)
          .object("signing", Capacity.Mode::signing, CURVE)
          .object("verifying", Capacity.Mode::verifying, CURVE)
          .object("sizing", Capacity.Mode::sizing, SIZING)
          .value("lowest_cap", mode -> mode.choice().lowestCap());

  private Schemas() {}

  /** Takes the arguments that give {@code replay} the same trace, servers and keys. */
  static Schema<Capacity> capacity(List<String> arguments) {
    return new Schema<Capacity>()
        .value("p99_target_ms", Capacity::p99)
        .object("window", Capacity::window, WINDOW)
        .array("modes", Capacity::modes, MODE)
        .object("basis", Capacity::basis, BASIS)
        .object("recommendation", Recommendation::of, RECOMMENDATION)
        .object("target", Capacity::target, Schema.of(Capacity.Target.class))
        .object("plain", Capacity::plain, PLAIN)
        .object("one_call_each", capacity -> capacity, ONE_CALL_EACH)
        .value("lowest_cap_of_all", Schemas::lowestCap)
        .object(
            "settings",
            capacity -> AdvisedSettings.of(capacity, arguments),
            Schema.of(AdvisedSettings.class));
  }

  private static @Nullable Double lowestCap(Capacity capacity) {
    Capacity.Choice choice = SizingAdvice.underLowestCap(capacity);
    return choice == null ? null : choice.lowestCap();
  }
}
