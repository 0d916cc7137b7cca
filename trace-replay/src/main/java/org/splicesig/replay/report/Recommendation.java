package org.splicesig.replay.report;

import static org.splicesig.SignMode.MERKLE;
import static org.splicesig.SignMode.SIMPLE;
import static org.splicesig.SignMode.SPLICED;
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
 * The advice that every output shows: for a replay, the mode that suits the trace as it was played,
 * and for a capacity search, {@link SizingAdvice}'s.
 *
 * @param mode the mode to use as JSON spells it, "plain", or null if nothing will do
 * @param headline the answer in one sentence
 * @param details the supporting paragraphs, which may quote the trace
 */
record Recommendation(@Nullable String mode, String headline, List<String> details) {
  /** The least relative gain that justifies a mode with larger signatures. */
  static final double WORTHWHILE = 0.1;

  /** A mode, or null if none will do, and the sentence that says why. */
  private record Pick(@Nullable SignMode mode, String headline) {}

  static Recommendation of(Replay replay) {
    if (replay.runs().stream().allMatch(run -> run.messages() == 0)) {
      return new Recommendation(null, "No messages were replayed.", List.of());
    }
    RunFindings runs = new RunFindings(replay);
    Pick pick = pick(replay, runs);
    SignMode mode = pick.mode;
    List<String> details =
        new ArrayList<>(mode == null ? remedies(runs.behind(), replay.basis()) : List.of());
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
    if (runs.saving() >= WORTHWHILE && runs.allKeptUp()) {
      details.add(
          (runs.idle() ? "Every mode is far from its limits" : "Every mode keeps up")
              + ", so the saving in checks matters only if they are costly or the load grows.");
    }
    details.addAll(RunFindings.troubles(replay));
    return new Recommendation(mode == null ? null : ReportWording.id(mode), pick.headline, details);
  }

  static Recommendation of(Capacity capacity) {
    return new SizingAdvice(capacity).recommendation();
  }

  private static Pick pick(Replay replay, RunFindings runs) {
    SignMode only = replay.runs().size() == 1 ? replay.runs().get(0).mode() : null;
    String subject = (only == null ? "Every" : ReportWording.title(only)) + " mode";
    if (Stream.of(SignMode.values()).noneMatch(runs::keptUp)) {
      String modelled = replay.basis().virtualTime() ? ", as modelled." : ".";
      return new Pick(null, subject + " overloads on this traffic" + modelled);
    }
    if (only != null) {
      return new Pick(only, subject + " keeps up with this traffic.");
    }
    if (runs.keptUp(SPLICED) && runs.overloaded(MERKLE)) {
      return new Pick(SPLICED, "Use spliced mode: it keeps up where Merkle mode overloads.");
    }
    if (runs.keptUp(SPLICED) && runs.saving() >= WORTHWHILE) {
      String saves = "saves " + percent(runs.saving()) + " of Merkle mode's checks.";
      return new Pick(
          SPLICED,
          (runs.idle()
                  ? "Any mode will do at this load, though splicing "
                  : "Use spliced mode: it ")
              + saves);
    }
    if (runs.light()) {
      return new Pick(SIMPLE, "Use simple mode: at this load, even batching does not help.");
    }
    if (runs.keptUp(MERKLE)) {
      boolean judged =
          runs.overloaded(SPLICED) || runs.nothingCrossed() || !Double.isNaN(runs.saving());
      return new Pick(
          MERKLE,
          judged ? "Use Merkle mode: splicing does not help." : "Use Merkle mode: it keeps up.");
    }
    return runs.keptUp(SPLICED)
        ? new Pick(SPLICED, "Use spliced mode: it keeps up.")
        : new Pick(SIMPLE, "Use simple mode: no other kept up.");
  }

  static List<String> remedies(List<Stage> behind, Basis basis) {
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
