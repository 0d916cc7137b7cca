package org.splicesig.replay.report;

import static org.splicesig.SignMode.MERKLE;
import static org.splicesig.SignMode.SIMPLE;
import static org.splicesig.SignMode.SPLICED;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.splicesig.SignMode;
import org.splicesig.replay.result.Basis;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Latency;
import org.splicesig.replay.result.Replay;
import org.splicesig.replay.result.Run;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.result.StreamChoice;

/** Invented results, shaped like real ones. */
final class Samples {
  static final Latency NO_WAITS = new Latency(0, 0, 0, 0, 0);

  static final String HOSTILE =
      "=1+1;@A1,\"-2 </title></style></svg><script>document.title='x'</script>"
          + "<img src=x onerror='alert(1)'>&amp; %s %n \033[2J\r\n"
          + Character.toString(0x202e)
          + "W".repeat(150)
          + Character.toString(0x754c).repeat(80);

  private Samples() {}

  static Basis basis(boolean virtualTime, StreamChoice stream) {
    return new Basis(
        "chat-2024-03.csv.gz",
        List.of(
            "Comma-separated UTF-8 with a header; 600,000 rows",
            "Time: column 1, \"sent_at\", ISO 8601",
            "Sender: column 2, \"from\"; conversation: column 3, \"room\""),
        virtualTime,
        stream,
        65,
        1,
        List.of("the cost of a seal and of a check", "signature sizes"),
        List.of("latencies and rates", "home servers and logins"),
        List.of("Rows that shared a second were spread evenly across it."));
  }

  static Basis hostileBasis() {
    List<String> texts = List.of(HOSTILE);
    return new Basis(HOSTILE, texts, false, StreamChoice.SERVER, 2, -7, texts, texts, texts);
  }

  static Latency latency(double p99) {
    return new Latency(1000, p99 / 3, p99 / 4, p99, p99 * 2);
  }

  /** A run whose figures a test can change. */
  static final class Draft {
    final SignMode mode;
    String algorithm = "ed25519";
    double seconds = 600;
    long messages = 600_000;
    long seals;
    long deliveries = 900_000;
    Long checks;
    Run.Overload overload;
    Latency latency = latency(4.2);
    int periods = 120;

    Draft(SignMode mode, long seals, long checks) {
      this.mode = mode;
      this.seals = seals;
      this.checks = checks;
    }

    Draft overloaded(Stage stage, boolean cutShort) {
      overload = new Run.Overload(stage, "hub.example", 212, cutShort);
      return this;
    }

    Draft with(Consumer<Draft> change) {
      change.accept(this);
      return this;
    }

    Run build() {
      double share = overload != null && overload.cutShort() ? 0.45 : 1;
      List<Run.Period> timeline = new ArrayList<>();
      for (int i = 0; i < periods * share; i++) {
        double wave = (1 + 0.5 * Math.sin(i / 14.0) + 0.08 * Math.sin(i * 1.7)) / seconds;
        timeline.add(
            new Run.Period(
                seconds * i / periods,
                messages * wave,
                seals * wave,
                checks == null ? 0 : checks * wave,
                overload == null ? Math.round(40 * wave * seconds) : 9L * i,
                Math.round(deliveries / 40.0 * Math.sqrt(i / 120.0))));
      }
      SortedMap<Integer, Long> batches = new TreeMap<>();
      for (int size = 1; seals > 0 && size < 4 * messages / seals - 2; size *= 2) {
        batches.put(size, seals / (1 + Math.abs(size - messages / seals)));
      }
      return new Run(
          mode,
          algorithm,
          seconds * share,
          messages,
          messages,
          seals,
          deliveries,
          0,
          deliveries,
          latency.count() == 0 ? 0 : deliveries / 2,
          checks,
          12,
          12,
          0,
          overload,
          latency,
          messages == 0 ? NO_WAITS : latency(1.23456789),
          null,
          Map.of(SIMPLE, 104.0, MERKLE, 235.0, SPLICED, 366.0).get(mode),
          batches,
          new Run.Busiest(algorithm, messages / 9, deliveries / 9),
          timeline);
    }
  }

  static Draft simple() {
    return new Draft(SIMPLE, 600_000, 900_000);
  }

  static Draft merkle() {
    return new Draft(MERKLE, 100_000, 400_000);
  }

  static Draft spliced() {
    return new Draft(SPLICED, 100_000, 160_000);
  }

  static Replay replay(Draft... drafts) {
    return replay(basis(true, StreamChoice.CONVERSATION), drafts);
  }

  static Replay replay(Basis basis, Draft... drafts) {
    return new Replay(basis, Stream.of(drafts).map(Draft::build).toList());
  }

  static Replay typical() {
    return replay(simple().overloaded(Stage.VERIFYING, true), merkle(), spliced());
  }

  static Capacity.Curve curve(double peak) {
    List<Capacity.Point> points = new ArrayList<>();
    for (double rate = 500; rate < Math.max(peak, 500) * 3; rate *= 2) {
      boolean over = rate > peak;
      Latency wait = latency(over ? 900 * rate / Math.max(peak, 1) : 0.08 / (1.01 - rate / peak));
      points.add(new Capacity.Point(rate, rate / 9, wait, over, rate / 20, 310));
    }
    return new Capacity.Curve(peak, peak / 9, points);
  }

  /** A mode, sized for a target rate if that is not zero. */
  static Capacity.Mode mode(SignMode mode, double signing, double verifying, double target) {
    return mode(mode, signing, verifying, target, "hub.example");
  }

  static Capacity.Mode mode(
      SignMode mode, double signing, double verifying, double target, String server) {
    Capacity.Sizing sizing = null;
    if (target > 0 && Math.min(signing, verifying) > 0) {
      long sign = (long) Math.ceil(target / signing / 0.7);
      long verify = (long) Math.ceil(target / verifying / 0.7);
      sizing =
          new Capacity.Sizing(
              target,
              0.3,
              server,
              target / 9,
              target / 6,
              sign,
              verify,
              (sign + verify + 7) / 8,
              8,
              48_300_000,
              9.1e6,
              1.24e7,
              7.4e11,
              signing / 90,
              4e8 / verifying);
    }
    return new Capacity.Mode(mode, "ed25519", curve(signing), curve(verifying), sizing);
  }

  static Capacity capacity(Capacity.Mode... modes) {
    return new Capacity(
        basis(true, StreamChoice.CONVERSATION),
        50,
        new Capacity.Window(120, 60, 90_000),
        List.of(modes));
  }

  static Capacity typicalCapacity(double target) {
    return capacity(
        mode(SIMPLE, 9_000, 1_200, target),
        mode(MERKLE, 300_000, 9_000, target),
        mode(SPLICED, 280_000, 70_000, target));
  }

  static Replay hostile() {
    Draft hostile = merkle().with(d -> d.algorithm = HOSTILE);
    hostile.overload = new Run.Overload(Stage.SIGNING, HOSTILE, 1, true);
    return replay(hostileBasis(), simple(), hostile, spliced().with(d -> d.algorithm = HOSTILE));
  }

  static Capacity hostileCapacity() {
    return new Capacity(
        hostileBasis(),
        50,
        new Capacity.Window(0, 1, 1),
        List.of(mode(MERKLE, 9_000, 9_000, 1e5, HOSTILE)));
  }

  static Replay remote() {
    return replay(basis(false, StreamChoice.SERVER), spliced().with(d -> d.checks = null));
  }

  static List<Replay> degenerate() {
    return List.of(
        replay(),
        remote(),
        replay(new Draft(MERKLE, 0, 0).with(d -> d.messages = 0).with(d -> d.seconds = 0)),
        replay(merkle().with(Samples::nothingCrosses), spliced().with(Samples::nothingCrosses)),
        replay(merkle().with(d -> d.latency = NO_WAITS).with(d -> d.periods = 0)),
        replay(simple().with(d -> d.periods = 1).with(d -> d.seconds = 1)),
        replay(
            simple().with(d -> d.seconds = 3.2e7).with(d -> d.latency = latency(0.001)),
            merkle().with(d -> d.seconds = 3.2e7).with(d -> d.latency = latency(600_000))),
        replay(
            simple().overloaded(Stage.SIGNING, true),
            merkle().overloaded(Stage.VERIFYING, true),
            spliced().overloaded(Stage.VERIFYING, false)));
  }

  static void nothingCrosses(Draft draft) {
    draft.deliveries = 0;
    draft.checks = 0L;
    draft.latency = NO_WAITS;
  }

  static List<Capacity> degenerateCapacities() {
    Capacity.Curve idle = new Capacity.Curve(Double.POSITIVE_INFINITY, 0, List.of());
    return List.of(
        capacity(mode(SIMPLE, 0, 0, 1e5), mode(SPLICED, 0, 900, 1e5)),
        capacity(new Capacity.Mode(MERKLE, "ed25519", curve(9_000), idle, null)),
        capacity(mode(SIMPLE, 0, 900, 1e9), mode(MERKLE, 2e7, 2e7, 1e9)));
  }
}
