package org.splicesig.replay.report;

import static org.splicesig.SignMode.MERKLE;
import static org.splicesig.SignMode.SIMPLE;
import static org.splicesig.SignMode.SPLICED;
import static org.splicesig.replay.report.ReportWording.millis;
import static org.splicesig.replay.report.ReportWording.number;
import static org.splicesig.replay.report.ReportWording.percent;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.result.Basis;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Replay;
import org.splicesig.replay.result.Stage;
import org.splicesig.replay.result.StreamChoice;

/**
 * The answer to the operator's question: which mode, on how many cores and key operations, at what
 * latency, and does splicing help? Every output shows this one.
 *
 * @param mode the mode to use, or null if none will do
 * @param headline the answer in one sentence
 * @param details the supporting paragraphs, which may quote the trace
 */
record Recommendation(@Nullable SignMode mode, String headline, List<String> details) {
  /** The least relative gain that justifies a mode with larger signatures. */
  static final double WORTHWHILE = 0.1;

  static Recommendation of(Replay replay, @Nullable Capacity capacity) {
    if (replay.runs().stream().allMatch(run -> run.messages() == 0)) {
      return new Recommendation(null, "No messages were replayed.", List.of());
    }
    RunFindings runs = new RunFindings(replay);
    CapacityFindings limits = capacity == null ? null : new CapacityFindings(capacity);
    Recommendation choice = choose(replay, runs, limits);
    List<String> details = new ArrayList<>(choice.details);
    SignMode best = limits == null ? null : limits.best();
    boolean sized = limits != null && limits.targetRate() > 0;
    if (limits != null && best != null && sized) {
      details.addAll(limits.needs(best));
      if (choice.mode != null) {
        // The target rate decides the headline, even if the replayed load suits another mode.
        choice = use(best, headline(limits, best, replay.basis()));
      }
    }
    SignMode mode = choice.mode;
    if (mode != null && runs.keptUp(mode)) {
      details.addAll(runs.needs(mode));
    }
    if (mode != null || runs.nothingCrossed()) {
      details.addAll(runs.splicing());
    }
    if (runs.light()) {
      details.add(
          "Batching does not help signing here: the traffic is so light that batches hold one"
              + " message, and simple mode keeps up.");
    }
    if (limits != null) {
      details.addAll(limits.splicing());
      SignMode shown = mode == null ? best : mode;
      if (shown != null && !sized) {
        details.addAll(limits.needs(shown));
      }
      details.addAll(runs.allKeptUp() ? limits.room() : List.of());
    } else if (runs.saving() >= WORTHWHILE && runs.allKeptUp()) {
      details.add(
          (runs.idle() ? "Every mode is far from its limits" : "Every mode keeps up")
              + ", so the saving in checks matters only if they are costly or the load grows.");
    }
    details.addAll(RunFindings.troubles(replay));
    return new Recommendation(mode, choice.headline, details);
  }

  static Recommendation of(Capacity capacity) {
    CapacityFindings limits = new CapacityFindings(capacity);
    SignMode best = limits.best();
    if (best == null) {
      List<String> details = new ArrayList<>(remedies(limits.bottlenecks(), capacity.basis()));
      details.add("If the target is shorter than one key operation, raise --p99.");
      return new Recommendation(
          null,
          "No mode's %s p99 latency is within %s at any load tried."
              .formatted(ReportWording.kind(capacity.basis()), millis(capacity.p99())),
          details);
    }
    List<String> details = new ArrayList<>(limits.needs(best));
    if (limits.nothingCrossed()) {
      details.add("Nothing crossed between servers, so these limits are for signing alone.");
    }
    details.addAll(limits.splicing());
    if (best == SIMPLE && capacity.modes().size() > 1) {
      details.add("Even batching does not help: no mode clearly exceeds simple mode's peak rate.");
    }
    details.addAll(limits.room());
    return new Recommendation(best, headline(limits, best, capacity.basis()), details);
  }

  private static String headline(CapacityFindings limits, SignMode best, Basis basis) {
    String name = ReportWording.name(best);
    return limits.targetRate() > 0
        ? "For %s messages a second, use %s mode.".formatted(number(limits.targetRate()), name)
        : "Use %s mode: it carries a %s %s messages a second."
            .formatted(name, ReportWording.kind(basis), number(limits.peakRate(best)));
  }

  /** Picks the mode for the load that was replayed. */
  private static Recommendation choose(
      Replay replay, RunFindings runs, @Nullable CapacityFindings limits) {
    SignMode only = replay.runs().size() == 1 ? replay.runs().get(0).mode() : null;
    String subject = (only == null ? "Every" : ReportWording.title(only)) + " mode";
    if (Stream.of(SignMode.values()).noneMatch(runs::keptUp)) {
      String modelled = replay.basis().virtualTime() ? ", as modelled." : ".";
      return new Recommendation(
          null,
          subject + " overloads on this traffic" + modelled,
          remedies(runs.behind(), replay.basis()));
    }
    if (only != null) {
      return use(only, subject + " keeps up with this traffic.");
    }
    if (runs.keptUp(SPLICED) && runs.overloaded(MERKLE)) {
      return use(SPLICED, "Use spliced mode: it keeps up where Merkle mode overloads.");
    }
    if (runs.keptUp(SPLICED) && runs.saving() >= WORTHWHILE) {
      String saves = "saves " + percent(runs.saving()) + " of Merkle mode's checks.";
      if (runs.allKeptUp() && (limits == null ? runs.idle() : limits.far())) {
        return use(SPLICED, "Any mode will do at this load, though splicing " + saves);
      }
      return limits != null && limits.splicingGainsNothing()
          ? use(MERKLE, "Use Merkle mode: splicing saves checks, but carries no more load.")
          : use(SPLICED, "Use spliced mode: it " + saves);
    }
    if (runs.light()) {
      return use(SIMPLE, "Use simple mode: at this load, even batching does not help.");
    }
    if (runs.keptUp(MERKLE)) {
      boolean judged =
          runs.overloaded(SPLICED) || runs.nothingCrossed() || !Double.isNaN(runs.saving());
      return use(
          MERKLE,
          judged ? "Use Merkle mode: splicing does not help." : "Use Merkle mode: it keeps up.");
    }
    return runs.keptUp(SPLICED)
        ? use(SPLICED, "Use spliced mode: it keeps up.")
        : use(SIMPLE, "Use simple mode: no other kept up.");
  }

  private static Recommendation use(SignMode mode, String headline) {
    return new Recommendation(mode, headline, List.of());
  }

  private static List<String> remedies(List<Stage> behind, Basis basis) {
    List<String> remedies = new ArrayList<>();
    if (behind.contains(Stage.SIGNING)) {
      remedies.add(
          "Where signing is too slow, try a faster key, or an HSM or KMS that allows more seals a"
              + " second.");
    }
    if (behind.contains(Stage.VERIFYING)) {
      remedies.add(
          basis.stream() == StreamChoice.SERVER
              ? "Where verifying is too slow, try more cores or a key that is faster to check."
              : "Where verifying is too slow, try --stream server, which lets one check cover"
                  + " many conversations, or more cores.");
    }
    return remedies;
  }

  /** Ends a sentence about spliced mode with what it costs in bytes. */
  static String price(double spliced, double merkle) {
    long extra = Math.round(spliced) - Math.round(merkle);
    return "signatures take %s, %s."
        .formatted(
            Wording.groupedCount(Math.round(spliced), "byte"),
            extra > 0
                ? ReportWording.count(extra) + " more than Merkle mode's"
                : "no more than Merkle mode's");
  }
}
