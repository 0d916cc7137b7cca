package org.splicesig.replay.report;

import static org.splicesig.replay.report.ReportWording.bytes;
import static org.splicesig.replay.report.ReportWording.millis;
import static org.splicesig.replay.report.ReportWording.number;
import static org.splicesig.replay.report.ReportWording.percent;

import java.util.ArrayList;
import java.util.List;
import java.util.function.ToDoubleFunction;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Latency;
import org.splicesig.replay.result.Replay;
import org.splicesig.replay.result.Run;

/** The tables that the terminal and the page share. */
final class ModeTables {
  private ModeTables() {}

  static ModeTable runs(Replay replay) {
    List<String> notes = new ArrayList<>(RunFindings.troubles(replay));
    notes.add(
        "Counts are totals for all servers. A seal is one public-key signature, and a check"
            + " verifies one. A delivery is forced when a reader waits for it. Signing latency runs"
            + " from a message's scheduled time, and verifying latency from force to verdict.");
    return new ModeTable.Builder<>(replay.runs(), Run::mode)
        .row("Outcome", ModeTables::outcome)
        .row("Algorithm", Run::algorithm)
        .row("Time replayed", run -> ReportWording.span(run.seconds()))
        .count("Messages", Run::messages)
        .count("Signatures", Run::signatures)
        .count("Seals", Run::seals)
        .row("Signatures per seal", run -> number((double) run.signatures() / run.seals()))
        .row("Seals a second", run -> number(run.seals() / run.seconds()))
        .count("Deliveries", Run::deliveries)
        .countIfAny("Lost on links", Run::lost)
        .count("Verified", Run::verified)
        .count("Forced", Run::forced)
        .row("Checks", ModeTables::checks)
        .row("Checks a second", run -> checksPer(run, run.seconds()))
        .row("Checks per forced delivery", run -> checksPer(run, (double) run.forced()))
        .countIfAny("Forgeries sent", Run::forged)
        .count("Rejected", Run::rejected)
        .countIfAny("Unanswered", Run::unanswered)
        .row("Signing latency, mean", run -> wait(run.signLatency(), Latency::mean))
        .row("Signing latency, p50", run -> wait(run.signLatency(), Latency::p50))
        .row("Signing latency, p99", run -> wait(run.signLatency(), Latency::p99))
        .row("Verifying latency, mean", run -> wait(run.latency(), Latency::mean))
        .row("Verifying latency, p50", run -> wait(run.latency(), Latency::p50))
        .row("Verifying latency, p99", run -> wait(run.latency(), Latency::p99))
        .row("Replayer's own lag, p99", run -> wait(run.generatorLag(), Latency::p99))
        .row("Bytes per signature", run -> ReportWording.count(Math.round(run.signatureBytes())))
        .build(
            (replay.runs().size() == 1 ? "The run (" : "Modes side by side (")
                + ReportWording.kind(replay.basis())
                + ")",
            notes);
  }

  private static String outcome(Run run) {
    if (run.overload() == null) {
      return "kept up";
    }
    return RunFindings.cutShort(run) ? "cut short" : "overloaded";
  }

  private static String checks(Run run) {
    Long checks = run.publicKeyChecks();
    return checks == null ? "not known" : ReportWording.count(checks);
  }

  private static String checksPer(Run run, double divisor) {
    Long checks = run.publicKeyChecks();
    return checks == null ? ReportWording.NONE : number(checks / divisor);
  }

  private static String wait(@Nullable Latency latency, ToDoubleFunction<Latency> figure) {
    return latency == null || latency.count() == 0
        ? ReportWording.NONE
        : millis(figure.applyAsDouble(latency));
  }

  static ModeTable limits(Capacity capacity) {
    Capacity.Window window = capacity.window();
    String note =
        ("Rates are messages a second from all users, unless called a server's. Each server has one"
                + " core to sign and one to verify. The load is copies of the trace's busiest"
                + " window: %s in %s, starting %s in. A rate of 0 means that no load met the"
                + " target.")
            .formatted(
                Wording.groupedCount(window.messages(), "message"),
                ReportWording.span(window.seconds()),
                ReportWording.span(window.startSeconds()));
    return new ModeTable.Builder<>(capacity.modes(), Capacity.Mode::mode)
        .row("Algorithm", Capacity.Mode::algorithm)
        .row("Peak rate", mode -> number(mode.peakRate()))
        .row("Limited by", mode -> ReportWording.id(mode.bottleneck()))
        .row("Signing: peak rate", mode -> number(mode.signing().peakRate()))
        .row("Signing: busiest server's rate", mode -> number(mode.signing().peakServerRate()))
        .row("Signing: overloads at", mode -> overloadsAt(mode.signing()))
        .row("Verifying: peak rate", mode -> number(mode.verifying().peakRate()))
        .row("Verifying: busiest server's rate", mode -> number(mode.verifying().peakServerRate()))
        .row("Verifying: overloads at", mode -> overloadsAt(mode.verifying()))
        .row("Bytes per signature at peak", mode -> number(CapacityFindings.signatureBytes(mode)))
        .build(
            "Highest load with p99 within %s (%s)"
                .formatted(millis(capacity.p99()), ReportWording.kind(capacity.basis())),
            List.of(note));
  }

  private static String overloadsAt(Capacity.Curve curve) {
    return curve.points().stream()
        .filter(Capacity.Point::overloaded)
        .findFirst()
        .map(point -> number(point.rate()))
        .orElse(ReportWording.NONE);
  }

  private record Sized(SignMode mode, Capacity.Sizing needs) {}

  /** Returns a table with no columns if no mode was sized. */
  static ModeTable sizing(Capacity capacity) {
    List<Sized> sized = new ArrayList<>();
    List<String> notes = new ArrayList<>();
    for (Capacity.Mode mode : capacity.modes()) {
      Capacity.Sizing sizing = mode.sizing();
      if (sizing != null) {
        sized.add(new Sized(mode.mode(), sizing));
      } else {
        notes.add(
            ReportWording.title(mode.mode())
                + " mode is left out, as it meets the latency target at no load.");
      }
    }
    List<String> servers = sized.stream().map(s -> s.needs.server()).distinct().toList();
    notes.add(
        "The busiest server is "
            + String.join(" or ", servers)
            + ". Headroom is the share of each core's peak rate that is left spare. No replica is"
            + " spare, and backlog memory leaves out message bodies.");
    return new ModeTable.Builder<>(sized, Sized::mode)
        .count("Signing cores", s -> s.needs.signingCores())
        .count("Verifying cores", s -> s.needs.verifyingCores())
        .count("Replicas", s -> s.needs.replicas())
        .count("Cores per replica", s -> s.needs.coresPerReplica())
        .row("Headroom", s -> percent(s.needs.headroom()))
        .row("Signed a second", s -> number(s.needs.signedPerSecond()))
        .row("Verified a second", s -> number(s.needs.verifiedPerSecond()))
        .row("Seals a second", s -> number(s.needs.sealsPerSecond()))
        .row("Checks a second", s -> number(s.needs.checksPerSecond()))
        .row("Backlog memory", s -> bytes((double) s.needs.backlogBytes()))
        .row("Sent a second", s -> bytes(s.needs.bytesOutPerSecond()))
        .row("Received a second", s -> bytes(s.needs.bytesInPerSecond()))
        .row("Signature storage a day", s -> bytes(s.needs.signatureBytesPerDay()))
        .build(
            "What the busiest server needs for %s messages a second (modelled)"
                .formatted(number(new CapacityFindings(capacity).targetRate())),
            notes);
  }
}
