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

  static Capacity.Month month(double seals, double bytes) {
    return new Capacity.Month(seals, bytes, seals * 1.5e-5, bytes * 2.3e-11);
  }

  /** What 100,000 messages a second need, on the busiest of 65 servers and on them all. */
  static Capacity.Sizing sizing(long verifiers, double seals, double bytes, String server) {
    return new Capacity.Sizing(
        1e5,
        0.3,
        server,
        1e5 / 9,
        1e5 / 6,
        1,
        verifiers,
        (verifiers + 8) / 8,
        8,
        48_300_000,
        9.1e6,
        1.24e7,
        7.4e11,
        seals,
        4_000,
        bytes,
        44.4,
        1.5,
        0.004,
        0.62,
        new Capacity.Settings(41, 4, 0, 0),
        month(seals * 1e6, bytes * 3e10),
        new Capacity.Totals(
            65,
            65 * (1 + verifiers),
            65,
            65 * seals,
            8e7,
            month(seals * 6e7, bytes * 3e11),
            month(seals * 1.7e8, bytes * 8e11)));
  }

  /** A mode with these peak rates, which meets the target if neither is zero. */
  static Capacity.Mode mode(SignMode mode, double signing, double verifying) {
    return mode(mode, signing, verifying, "hub.example");
  }

  static Capacity.Mode mode(SignMode mode, double signing, double verifying, String server) {
    Capacity.Sizing sizing =
        Math.min(signing, verifying) == 0
            ? null
            : sizing(
                (long) Math.ceil(1e5 / verifying / 0.7),
                mode == SIMPLE ? 11_111 : 41,
                mode == SPLICED ? 700 : 300,
                server);
    Capacity.Choice choice = new Capacity.Choice(mode, sizing, sizing == null ? null : 34.0);
    return new Capacity.Mode(mode, "ed25519", curve(signing), curve(verifying), choice);
  }

  static Capacity capacity(Capacity.Mode... modes) {
    return capacity(
        basis(true, StreamChoice.CONVERSATION), sizing(100, 11_111, 64, "hub.example"), modes);
  }

  static Capacity capacity(Basis basis, Capacity.Sizing plain, Capacity.Mode... modes) {
    return new Capacity(
        basis,
        50,
        new Capacity.Window(120, 60, 90_000),
        new Capacity.Target(1e5, 10, 3e4, false, false, true, true, 20_000, 1.5e-5, 2.3e-2),
        List.of(modes),
        new Capacity.Choice(null, plain, null),
        month(7.8e10, 1.5e13),
        month(2.6e11, 5e13));
  }

  static Capacity typicalCapacity() {
    return capacity(
        mode(SIMPLE, 9_000, 1_200), mode(MERKLE, 300_000, 9_000), mode(SPLICED, 280_000, 70_000));
  }

  /** No choice meets the target, though Merkle mode would under a cap of 34,000. */
  static Capacity cappedCapacity() {
    Capacity.Choice choice = new Capacity.Choice(MERKLE, null, 34_000.0);
    return capacity(
        basis(true, StreamChoice.CONVERSATION),
        null,
        new Capacity.Mode(MERKLE, "p256", curve(0), curve(9_000), choice));
  }

  static Replay hostile() {
    Draft hostile = merkle().with(d -> d.algorithm = HOSTILE);
    hostile.overload = new Run.Overload(Stage.SIGNING, HOSTILE, 1, true);
    return replay(hostileBasis(), simple(), hostile, spliced().with(d -> d.algorithm = HOSTILE));
  }

  static Capacity hostileCapacity() {
    return capacity(hostileBasis(), null, mode(MERKLE, 9_000, 9_000, HOSTILE));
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
    return List.of(
        capacity(basis(true, StreamChoice.SERVER), null, mode(SIMPLE, 0, 0), mode(SPLICED, 0, 900)),
        cappedCapacity(),
        capacity(mode(SIMPLE, 0, 900), mode(MERKLE, 2e7, 2e7)));
  }
}
