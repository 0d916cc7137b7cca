package org.splicesig.replay.report;

import java.util.Map;
import org.splicesig.replay.result.Basis;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Latency;
import org.splicesig.replay.result.Replay;
import org.splicesig.replay.result.Run;

/** The keys of the JSON output, and so the columns of the CSV. */
final class Schemas {
  private static final Schema<Latency> LATENCY =
      new Schema<Latency>()
          .value("count", Latency::count)
          .value("mean", Latency::mean)
          .value("p50", Latency::p50)
          .value("p99", Latency::p99)
          .value("max", Latency::max);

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
      new Schema<Recommendation>()
          .value("mode", Recommendation::mode)
          .value("headline", Recommendation::headline)
          .texts("details", Recommendation::details);

  private static final Schema<Run.Overload> OVERLOAD =
      new Schema<Run.Overload>()
          .value("stage", Run.Overload::stage)
          .value("server", Run.Overload::server)
          .value("seconds", Run.Overload::seconds)
          .value("cut_short", Run.Overload::cutShort);

  private static final Schema<Run.Busiest> BUSIEST =
      new Schema<Run.Busiest>()
          .value("server", Run.Busiest::server)
          .value("signatures", Run.Busiest::signatures)
          .value("deliveries", Run.Busiest::deliveries);

  private static final Schema<Map.Entry<Integer, Long>> BATCH_SIZE =
      new Schema<Map.Entry<Integer, Long>>()
          .value("up_to", Map.Entry::getKey)
          .value("batches", Map.Entry::getValue);

  private static final Schema<Run.Period> PERIOD =
      new Schema<Run.Period>()
          .value("seconds", Run.Period::seconds)
          .value("messages_per_second", Run.Period::messagesPerSecond)
          .value("seals_per_second", Run.Period::sealsPerSecond)
          .value("checks_per_second", Run.Period::checksPerSecond)
          .value("sign_backlog", Run.Period::signBacklog)
          .value("verify_backlog", Run.Period::verifyBacklog);

  static final Schema<Run> RUN =
      new Schema<Run>()
          .value("mode", Run::mode)
          .value("algorithm", Run::algorithm)
          .value("seconds", Run::seconds)
          .value("messages", Run::messages)
          .value("signatures", Run::signatures)
          .value("seals", Run::seals)
          .value("deliveries", Run::deliveries)
          .value("lost", Run::lost)
          .value("verified", Run::verified)
          .value("forced", Run::forced)
          .value("public_key_checks", Run::publicKeyChecks)
          .value("forged", Run::forged)
          .value("rejected", Run::rejected)
          .value("unanswered", Run::unanswered)
          .value("overloaded", run -> run.overload() != null)
          .object("overload", Run::overload, OVERLOAD)
          .object("latency_ms", Run::latency, LATENCY)
          .object("sign_latency_ms", Run::signLatency, LATENCY)
          .object("generator_lag_ms", Run::generatorLag, LATENCY)
          .value("signature_bytes", Run::signatureBytes)
          .object("busiest", Run::busiest, BUSIEST)
          .array("batch_sizes", run -> run.batchSizes().entrySet(), BATCH_SIZE)
          .array("timeline", Run::timeline, PERIOD);

  static final Schema<Replay> REPLAY =
      new Schema<Replay>()
          .array("runs", Replay::runs, RUN)
          .object("basis", Replay::basis, BASIS)
          .object("recommendation", replay -> Recommendation.of(replay, null), RECOMMENDATION);

  private static final Schema<Capacity.Window> WINDOW =
      new Schema<Capacity.Window>()
          .value("start_seconds", Capacity.Window::startSeconds)
          .value("seconds", Capacity.Window::seconds)
          .value("messages", Capacity.Window::messages)
          .value("rate", Capacity.Window::rate);

  private static final Schema<Capacity.Point> POINT =
      new Schema<Capacity.Point>()
          .value("rate", Capacity.Point::rate)
          .value("server_rate", Capacity.Point::serverRate)
          .object("latency_ms", Capacity.Point::latency, LATENCY)
          .value("overloaded", Capacity.Point::overloaded)
          .value("key_operations_per_second", Capacity.Point::keyOperationsPerSecond)
          .value("signature_bytes", Capacity.Point::signatureBytes);

  private static final Schema<Capacity.Curve> CURVE =
      new Schema<Capacity.Curve>()
          .value("peak_rate", Capacity.Curve::peakRate)
          .value("peak_server_rate", Capacity.Curve::peakServerRate)
          .array("points", Capacity.Curve::points, POINT);

  private static final Schema<Capacity.Sizing> SIZING =
      new Schema<Capacity.Sizing>()
          .value("target_rate", Capacity.Sizing::targetRate)
          .value("headroom", Capacity.Sizing::headroom)
          .value("server", Capacity.Sizing::server)
          .value("signed_per_second", Capacity.Sizing::signedPerSecond)
          .value("verified_per_second", Capacity.Sizing::verifiedPerSecond)
          .value("signing_cores", Capacity.Sizing::signingCores)
          .value("verifying_cores", Capacity.Sizing::verifyingCores)
          .value("replicas", Capacity.Sizing::replicas)
          .value("cores_per_replica", Capacity.Sizing::coresPerReplica)
          .value("backlog_bytes", Capacity.Sizing::backlogBytes)
          .value("bytes_out_per_second", Capacity.Sizing::bytesOutPerSecond)
          .value("bytes_in_per_second", Capacity.Sizing::bytesInPerSecond)
          .value("signature_bytes_per_day", Capacity.Sizing::signatureBytesPerDay)
          .value("seals_per_second", Capacity.Sizing::sealsPerSecond)
          .value("checks_per_second", Capacity.Sizing::checksPerSecond);

  static final Schema<Capacity.Mode> MODE =
      new Schema<Capacity.Mode>()
          .value("mode", Capacity.Mode::mode)
          .value("algorithm", Capacity.Mode::algorithm)
          .value("peak_rate", Capacity.Mode::peakRate)
          .value("bottleneck", Capacity.Mode::bottleneck)
          .object("signing", Capacity.Mode::signing, CURVE)
          .object("verifying", Capacity.Mode::verifying, CURVE)
          .object("sizing", Capacity.Mode::sizing, SIZING);

  static final Schema<Capacity> CAPACITY =
      new Schema<Capacity>()
          .value("p99_target_ms", Capacity::p99)
          .object("window", Capacity::window, WINDOW)
          .array("modes", Capacity::modes, MODE)
          .object("basis", Capacity::basis, BASIS)
          .object("recommendation", Recommendation::of, RECOMMENDATION);

  private Schemas() {}
}
