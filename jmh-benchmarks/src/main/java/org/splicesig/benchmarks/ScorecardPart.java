package org.splicesig.benchmarks;

import static org.splicesig.benchmarks.TrafficShape.LISTS_OF_16;
import static org.splicesig.benchmarks.TrafficShape.LISTS_OF_256;
import static org.splicesig.benchmarks.TrafficShape.ONE_STREAM;
import static org.splicesig.benchmarks.TrafficShape.SINGLES;

import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A piece of the scorecard, which is measured in a JVM of its own, with these added options. */
record ScorecardPart<T>(
    String name, String title, Class<T> type, Method<T> method, List<String> options) {
  private static final String ED25519 = "CPU; ACCP Ed25519";
  private static final String EVERY_CORE = "wall; ACCP Ed25519, every core";

  interface Method<T> {
    T measure(Effort effort) throws Exception;
  }

  /** A part whose result is a speed ratio, which should be at least {@code target}. */
  record Row(ScorecardPart<Ratio> part, double target) {}

  static final List<Row> ROWS =
      List.of(
          row("bundle_sign", 28, ED25519, effort -> QueueRows.sign(effort, LISTS_OF_256)),
          row(
              "bundle_verify",
              110,
              ED25519,
              effort -> QueueRows.verifyStreams(effort, LISTS_OF_256, 16)),
          row("bundle_sign_16", 16, ED25519, effort -> QueueRows.sign(effort, LISTS_OF_16)),
          row(
              "bundle_verify_16",
              25,
              ED25519,
              effort -> QueueRows.verifyStreams(effort, LISTS_OF_16, 1)),
          row("sign", 13, ED25519, effort -> QueueRows.sign(effort, ONE_STREAM)),
          row("sign_rsa", 600, "CPU; ACCP RSA-2048", QueueRows::signRsa),
          row("verify_dense", 45, ED25519, QueueRows::verifyDense),
          row(
              "verify_one_peer",
              38,
              ED25519,
              effort -> QueueRows.verifyStreams(effort, SINGLES, 1)),
          row("verify_sparse", 8, ED25519, QueueRows::verifySparse),
          row("verify_alone", 0.9, ED25519, QueueRows::verifyAlone),
          row("two_cores", 1.4, "wall; one stepped thread", QueueRows::twoCores),
          row("idle", 0.6, "latency; ACCP on an executor", LoneMessageLatency::measure),
          row("client_bundle_sign", 8, EVERY_CORE, effort -> ClientRows.sign(effort, LISTS_OF_256)),
          row(
              "client_bundle_verify",
              25,
              EVERY_CORE,
              effort -> ClientRows.verify(effort, LISTS_OF_256)),
          row("client_sign", 3, EVERY_CORE, effort -> ClientRows.sign(effort, ONE_STREAM)),
          row("client_verify", 8, EVERY_CORE, effort -> ClientRows.verify(effort, ONE_STREAM)),
          row("grpc_stream", 0.65, "wall; echo service", GrpcRows::stream),
          row("grpc_unary", 0.7, "wall; echo service", GrpcRows::unary));

  static final List<ScorecardPart<ResultTable>> EXTRAS =
      List.of(
          extra("floor", "Share of the hash floor", Comparisons::floor),
          extra(
              "floor_no_vectors",
              "Share of the hash floor, with vectors off",
              Comparisons::floor,
              "-Dsplicesig.vectors=false"),
          extra(
              "loads_lists",
              "Other loads, in lists of 256",
              effort -> OtherLoads.measure(effort, LISTS_OF_256)),
          extra(
              "loads_singles",
              "Other loads, in single messages",
              effort -> OtherLoads.measure(effort, ONE_STREAM)),
          extra("whole_list", "One plain signature on the whole list", Comparisons::wholeList),
          extra(
              "start_lists",
              "A new process's first seconds, in lists of 256",
              effort -> FirstSeconds.measure(effort, LISTS_OF_256)),
          extra(
              "start_singles",
              "A new process's first seconds, in single messages",
              effort -> FirstSeconds.measure(effort, ONE_STREAM)),
          extra("peers", "Ed25519 on each message", Comparisons::peers),
          extra("algorithms", "Every algorithm in every mode", Sweeps::algorithms),
          extra("allocation", "Bytes allocated for a message", Allocation::measure),
          extra(Plot.SWEEP, "Cost and size against batch size", Sweeps::batchSizes),
          extra("trees", "Building trees and proofs", Trees::measure),
          extra("latency", "Latency under load", OpenLoopLatency::embedded),
          extra("client_latency", "Latency through the service", OpenLoopLatency::throughService),
          extra("light", "Light traffic", LightTraffic::measure),
          extra("flat", "Cost against messages and signers", ScalingCosts::measure),
          extra("kms", "A simulated KMS", SimulatedKms::measure));

  static List<ScorecardPart<?>> all() {
    return Stream.<ScorecardPart<?>>concat(ROWS.stream().map(Row::part), EXTRAS.stream()).toList();
  }

  /** Returns the part of this name, or throws {@link IllegalArgumentException}. */
  static ScorecardPart<?> named(String name) {
    for (ScorecardPart<?> part : all()) {
      if (part.name.equals(name)) {
        return part;
      }
    }
    throw new IllegalArgumentException(
        "choose from " + all().stream().map(ScorecardPart::name).collect(Collectors.joining(", ")));
  }

  private static ScorecardPart<ResultTable> extra(
      String name, String title, Method<ResultTable> method, String... options) {
    return new ScorecardPart<>(name, title, ResultTable.class, method, List.of(options));
  }

  private static Row row(String name, double target, String against, Method<Ratio> method) {
    return new Row(new ScorecardPart<>(name, against, Ratio.class, method, List.of()), target);
  }
}
