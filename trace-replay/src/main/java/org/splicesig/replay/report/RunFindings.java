package org.splicesig.replay.report;

import static org.splicesig.SignMode.MERKLE;
import static org.splicesig.SignMode.SIMPLE;
import static org.splicesig.SignMode.SPLICED;
import static org.splicesig.replay.report.ReportWording.millis;
import static org.splicesig.replay.report.ReportWording.number;
import static org.splicesig.replay.report.ReportWording.percent;

import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.splicesig.SignMode;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.result.Replay;
import org.splicesig.replay.result.Run;
import org.splicesig.replay.result.Stage;

/** What the runs of a replay show, as facts and as sentences. */
final class RunFindings {
  /** Batches of a smaller mean size count as holding one message. */
  private static final double LONE_BATCH = 1.1;

  /** A verifier that answers within this many milliseconds has next to no queue. */
  private static final double PROMPT_MILLIS = 10;

  private final Replay replay;
  private final Map<SignMode, Run> runs = new EnumMap<>(SignMode.class);

  RunFindings(Replay replay) {
    this.replay = replay;
    replay.runs().forEach(run -> runs.put(run.mode(), run));
  }

  static boolean cutShort(Run run) {
    Run.Overload overload = run.overload();
    return overload != null && overload.cutShort();
  }

  /** Says where each run fell behind, or left messages unanswered. */
  static List<String> troubles(Replay replay) {
    List<String> sentences = new ArrayList<>();
    for (Run run : replay.runs()) {
      String mode = ReportWording.title(run.mode());
      Run.Overload overload = run.overload();
      if (overload != null) {
        sentences.add(
            "%s mode overloaded after %s, when %s fell behind on %s.%s"
                .formatted(
                    mode,
                    ReportWording.span(overload.seconds()),
                    ReportWording.id(overload.stage()),
                    overload.server(),
                    overload.cutShort()
                        ? " The run was cut short, so its counts cover only part of the trace."
                        : ""));
      } else if (run.unanswered() > 0) {
        sentences.add(
            "%s mode left %s unanswered."
                .formatted(mode, Wording.groupedCount(run.unanswered(), "message")));
      }
    }
    return sentences;
  }

  boolean keptUp(SignMode mode) {
    Run run = runs.get(mode);
    return run != null && run.overload() == null;
  }

  boolean overloaded(SignMode mode) {
    return runs.containsKey(mode) && !keptUp(mode);
  }

  boolean allKeptUp() {
    return runs.keySet().stream().allMatch(this::keptUp);
  }

  /** Returns the queues that fell behind. */
  List<Stage> behind() {
    return runs.values().stream()
        .map(Run::overload)
        .filter(Objects::nonNull)
        .map(Run.Overload::stage)
        .toList();
  }

  /** Returns whether no message went between servers. Runs that were cut short cannot show that. */
  boolean nothingCrossed() {
    return runs.values().stream().anyMatch(run -> !cutShort(run))
        && runs.values().stream().allMatch(run -> run.deliveries() + run.lost() == 0);
  }

  /** Returns whether batches hold one message, and simple mode keeps up. */
  boolean light() {
    return keptUp(SIMPLE)
        && (keptUp(MERKLE) || keptUp(SPLICED))
        && runs.values().stream()
            .filter(run -> keptUp(run.mode()))
            .allMatch(run -> run.signatures() < LONE_BATCH * run.seals());
  }

  /** Returns whether every mode kept up, with batches of one and a verifying p99 within 10 ms. */
  boolean idle() {
    return allKeptUp()
        && light()
        && runs.values().stream().allMatch(run -> run.latency().p99() <= PROMPT_MILLIS);
  }

  /** Returns the share of Merkle's checks that splicing saves, or NaN if that is unknown. */
  double saving() {
    double merkle = checks(MERKLE);
    return merkle > 0 ? 1 - checks(SPLICED) / merkle : Double.NaN;
  }

  /** Returns a mode's count of checks, or NaN if it is unknown or the run was cut short. */
  private double checks(SignMode mode) {
    Run run = runs.get(mode);
    Long checks = run == null || cutShort(run) ? null : run.publicKeyChecks();
    return checks == null ? Double.NaN : checks.doubleValue();
  }

  /** Says what a mode that kept up needs, and how quickly it answers. */
  List<String> needs(SignMode mode) {
    Run run = runs.get(mode);
    if (run == null) {
      return List.of();
    }
    Long checks = run.publicKeyChecks();
    String cores =
        checks == null
            ? "the service keeps up. It makes"
            : "one core to sign and one to verify are enough for each server. Together the servers"
                + " make";
    String operations = Wording.groupedCount(run.seals(), "seal");
    if (checks != null) {
      operations += " and " + Wording.groupedCount(checks, "check");
    }
    double seals = run.timeline().stream().mapToDouble(Run.Period::sealsPerSecond).max().orElse(0);
    String verifying =
        run.latency().count() == 0
            ? ". No reader waited for a message, so there is no latency to verify"
            : " and " + millis(run.latency().p99()) + " to verify";
    return List.of(
        "On the trace as replayed, in %s mode with %s, %s %s in %s%s. The %s p99 latency is %s to sign%s."
            .formatted(
                ReportWording.name(mode),
                run.algorithm(),
                cores,
                operations,
                ReportWording.span(run.seconds()),
                seals > 0 ? busiest(run, seals) : "",
                ReportWording.kind(replay.basis()),
                millis(run.signLatency().p99()),
                verifying));
  }

  /** States the peak rate of seals with the period's length, since a long period hides bursts. */
  private static String busiest(Run run, double seals) {
    return ", with an average of %s seals a second in the busiest %s"
        .formatted(number(seals), ReportWording.span(run.seconds() / run.timeline().size()));
  }

  /** Says whether splicing helps, and at what price. */
  List<String> splicing() {
    Run merkle = runs.get(MERKLE);
    Run spliced = runs.get(SPLICED);
    if (nothingCrossed()) {
      return List.of(
          "Nothing crossed between servers, so nothing was verified and splicing has no checks to"
              + " save. If your users are on several servers, raise --servers or name the"
              + " recipient's column with --recipient.");
    }
    if (merkle == null || spliced == null) {
      return List.of("To learn whether splicing helps, replay both Merkle and spliced mode.");
    }
    String price = "Its " + Recommendation.price(spliced.signatureBytes(), merkle.signatureBytes());
    if (keptUp(MERKLE) && !keptUp(SPLICED)) {
      return List.of("Splicing does not help: spliced mode overloads where Merkle mode keeps up.");
    }
    if (keptUp(SPLICED) && !keptUp(MERKLE)) {
      return List.of("Splicing helps: spliced mode keeps up where Merkle mode overloads. " + price);
    }
    double saving = saving();
    if (Double.isNaN(saving)) {
      return List.of("These runs give no whole counts of checks by which to judge splicing.");
    }
    String verdict =
        saving >= Recommendation.WORTHWHILE
            ? "Splicing saves " + percent(saving)
            : "Splicing does not help on this traffic: it saves "
                + (saving >= 0.005 ? "only " + percent(saving) : "none");
    return List.of(
        "%s of Merkle mode's checks (%s against %s). %s"
            .formatted(
                verdict,
                ReportWording.count((long) checks(SPLICED)),
                ReportWording.count((long) checks(MERKLE)),
                price));
  }
}
