package org.splicesig.replay.report;

import static org.splicesig.replay.report.ReportWording.NONE;
import static org.splicesig.replay.report.ReportWording.bytes;
import static org.splicesig.replay.report.ReportWording.count;
import static org.splicesig.replay.report.ReportWording.large;
import static org.splicesig.replay.report.ReportWording.millis;
import static org.splicesig.replay.report.ReportWording.number;
import static org.splicesig.replay.report.ReportWording.percent;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToDoubleFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Capacity.Choice;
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
    return new ModeTable.Builder<>(replay.runs(), run -> ReportWording.title(run.mode()))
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
        .row("Bytes per signature", run -> count(Math.round(run.signatureBytes())))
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
    return checks == null ? "not known" : count(checks);
  }

  private static String checksPer(Run run, double divisor) {
    Long checks = run.publicKeyChecks();
    return checks == null ? NONE : number(checks / divisor);
  }

  private static String wait(@Nullable Latency latency, ToDoubleFunction<Latency> figure) {
    return latency == null || latency.count() == 0 ? NONE : millis(figure.applyAsDouble(latency));
  }

  static ModeTable limits(Capacity capacity) {
    Capacity.Window window = capacity.window();
    String note =
        ("Rates are messages a second from all users, unless called a server's. Each server has one"
                + " core to sign and one to verify, and no cap on seals but its key's own. The load is copies of the trace's busiest"
                + " window: %s in %s, starting %s in. A rate of 0 means that no load met the"
                + " target.")
            .formatted(
                Wording.groupedCount(window.messages(), "message"),
                ReportWording.span(window.seconds()),
                ReportWording.span(window.startSeconds()));
    return new ModeTable.Builder<>(capacity.modes(), mode -> ReportWording.title(mode.mode()))
        .row("Algorithm", Capacity.Mode::algorithm)
        .row("Peak rate", mode -> number(mode.peakRate()))
        .row("Limited by", mode -> ReportWording.id(mode.bottleneck()))
        .row("Signing: peak rate", mode -> number(mode.signing().peakRate()))
        .row("Signing: busiest server's rate", mode -> number(mode.signing().peakServerRate()))
        .row("Signing: overloads at", mode -> overloadsAt(mode.signing()))
        .row("Verifying: peak rate", mode -> number(mode.verifying().peakRate()))
        .row("Verifying: busiest server's rate", mode -> number(mode.verifying().peakServerRate()))
        .row("Verifying: overloads at", mode -> overloadsAt(mode.verifying()))
        .row("Bytes per signature at peak", mode -> number(signatureBytes(mode)))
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
        .orElse(NONE);
  }

  /** Returns the size of a signature at the load tried that is nearest the peak rate, or NaN. */
  private static double signatureBytes(Capacity.Mode mode) {
    return mode.signing().points().stream()
        .filter(point -> mode.peakRate() > 0 && !point.overloaded())
        .min(
            Comparator.comparingDouble(point -> Math.abs(Math.log(point.rate() / mode.peakRate()))))
        .map(Capacity.Point::signatureBytes)
        .orElse(Double.NaN);
  }

  /** Compares the choices by what all the servers need. */
  static ModeTable fleet(Capacity capacity) {
    Capacity.Target target = capacity.target();
    Choice advised = capacity.advised();
    String note =
        ("The trace's busiest second has %s messages, and at this scale its mean is %s a second. A"
                + " month is 30 days that rise and fall as the trace does. Stored bytes are the"
                + " signatures made and received, and are priced for one month.")
            .formatted(number(target.rate() / target.scale()), number(target.meanRate()));
    return choices(capacity)
        .row(
            "Meets the target",
            c -> c.sizing() == null ? "no" : c.equals(advised) ? "advised" : "yes")
        .row(
            "Lowest cap on a key",
            c -> c.lowestCap() == null ? NONE : ReportWording.exact(c.lowestCap()))
        .row("Cores", sized(s -> count(s.fleet().cores())))
        .row("Replicas", sized(s -> count(s.fleet().replicas())))
        .row("Seals a second", sized(s -> large(s.fleet().sealsPerSecond())))
        .row("Sent a second", sized(s -> bytes(s.fleet().bytesOutPerSecond())))
        .row("Seals a month", sized(s -> large(s.fleet().month().seals())))
        .row("Stored a month", sized(s -> bytes(s.fleet().month().storedBytes())))
        .row("Cost of seals", sized(s -> cost(s.fleet().month().sealCost())))
        .row("Cost of storage", sized(s -> cost(s.fleet().month().storageCost())))
        .row("Cost a month", sized(s -> cost(s.fleet().month().cost())))
        .row("Seals, a month at peak", sized(s -> large(s.fleet().monthAtPeak().seals())))
        .row("Stored, a month at peak", sized(s -> bytes(s.fleet().monthAtPeak().storedBytes())))
        .row("Cost, a month at peak", sized(s -> cost(s.fleet().monthAtPeak().cost())))
        .build(
            "What %s messages a second need in all (modelled)".formatted(number(target.rate())),
            List.of(SizingAdvice.rule(target), note));
  }

  /** Has no rows if no choice meets the target. */
  static ModeTable busiest(Capacity capacity) {
    List<String> notes =
        capacity.choices().stream()
            .flatMap(choice -> Stream.ofNullable(choice.sizing()))
            .limit(1)
            .map(
                sizing ->
                    ("These are for %s. Each core leaves %s of its peak rate spare. A"
                            + " replica has %s, and none is spare. Backlog memory leaves out"
                            + " message bodies.")
                        .formatted(
                            sizing.server(),
                            percent(sizing.headroom()),
                            Wording.groupedCount(sizing.coresPerReplica(), "core")))
            .toList();
    return choices(capacity)
        .row("Signing cores", sized(s -> count(s.signingCores())))
        .row("Verifying cores", sized(s -> count(s.verifyingCores())))
        .row("Replicas", sized(s -> count(s.replicas())))
        .row("Signed a second", sized(s -> large(s.signedPerSecond())))
        .row("Verified a second", sized(s -> large(s.verifiedPerSecond())))
        .row("Seals a second", sized(s -> large(s.sealsPerSecond())))
        .row("Checks a second", sized(s -> large(s.checksPerSecond())))
        .row("Signing cores, busy", sized(s -> ReportWording.busy(s.signingBusy())))
        .row("Verifying cores, busy", sized(s -> ReportWording.busy(s.verifyingBusy())))
        .row("Signing p99", sized(s -> millis(s.signP99Ms())))
        .row("Verifying p99", sized(s -> millis(s.verifyP99Ms())))
        .row("Bytes per message", sized(s -> number(s.signatureBytes())))
        .row("Backlog memory", sized(s -> bytes((double) s.backlogBytes())))
        .row("Sent a second", sized(s -> bytes(s.bytesOutPerSecond())))
        .row("Received a second", sized(s -> bytes(s.bytesInPerSecond())))
        .row("Seals a month", sized(s -> large(s.month().seals())))
        .row("Stored a month", sized(s -> bytes(s.month().storedBytes())))
        .build("What the busiest server needs (modelled)", notes);
  }

  private static ModeTable.Builder<Choice> choices(Capacity capacity) {
    return new ModeTable.Builder<>(
        capacity.choices(), choice -> ReportWording.capital(ReportWording.id(choice)));
  }

  private static Function<Choice, String> sized(Function<Capacity.Sizing, String> cell) {
    return choice -> choice.sizing() == null ? NONE : cell.apply(choice.sizing());
  }

  private static String cost(@Nullable Double cost) {
    return cost == null ? NONE : ReportWording.money(cost);
  }
}
