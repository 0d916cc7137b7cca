package org.splicesig.replay.report;

import static org.splicesig.SignMode.MERKLE;
import static org.splicesig.SignMode.SPLICED;
import static org.splicesig.replay.report.ReportWording.millis;
import static org.splicesig.replay.report.ReportWording.number;
import static org.splicesig.replay.report.ReportWording.percent;

import java.util.Comparator;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Stage;

/** What a capacity search shows, as facts and as sentences. */
final class CapacityFindings {
  /** A mode is far from its limit if it can carry this many times the load. */
  private static final double FAR = 5;

  private final Capacity capacity;
  private final Map<SignMode, Capacity.Mode> modes = new EnumMap<>(SignMode.class);

  CapacityFindings(Capacity capacity) {
    this.capacity = capacity;
    capacity.modes().forEach(mode -> modes.put(mode.mode(), mode));
  }

  /** Returns the simplest mode that no other clearly beats, or null if none meets the target. */
  @Nullable SignMode best() {
    Capacity.Mode best = null;
    for (Capacity.Mode mode : modes.values()) {
      if (mode.peakRate() > 0 && (best == null || beats(mode, best))) {
        best = mode;
      }
    }
    return best == null ? null : best.mode();
  }

  private static boolean beats(Capacity.Mode mode, Capacity.Mode other) {
    return clearlyAbove(mode.peakRate(), other.peakRate())
        || clearlyAbove(cores(other), cores(mode));
  }

  private static boolean clearlyAbove(double value, double other) {
    return value > other * (1 + Recommendation.WORTHWHILE);
  }

  /** Returns the total cores, or NaN without a sizing, so that every comparison is false. */
  private static double cores(Capacity.Mode mode) {
    Capacity.Sizing sizing = mode.sizing();
    return sizing == null ? Double.NaN : (double) (sizing.signingCores() + sizing.verifyingCores());
  }

  /** Returns whether both modes were tried, and spliced mode came out no better than Merkle. */
  boolean splicingGainsNothing() {
    Capacity.Mode merkle = modes.get(MERKLE);
    Capacity.Mode spliced = modes.get(SPLICED);
    return merkle != null && spliced != null && merkle.peakRate() > 0 && !beats(spliced, merkle);
  }

  /** Returns the load that was sized for, or zero. */
  double targetRate() {
    for (Capacity.Mode mode : modes.values()) {
      Capacity.Sizing sizing = mode.sizing();
      if (sizing != null) {
        return sizing.targetRate();
      }
    }
    return 0;
  }

  double peakRate(SignMode mode) {
    Capacity.Mode found = modes.get(mode);
    return found == null ? 0 : found.peakRate();
  }

  private double lowestPeakRate() {
    return modes.values().stream().mapToDouble(Capacity.Mode::peakRate).min().orElse(0);
  }

  boolean far() {
    double load = Math.max(capacity.window().rate(), targetRate());
    return load > 0 && lowestPeakRate() >= FAR * load;
  }

  /** Says how far the slowest mode is from its limit, if every mode is far from its own. */
  List<String> room() {
    if (!far() || modes.size() < 2) {
      return List.of();
    }
    return List.of(
        "Every mode is far from its limits: the weakest carries %s times the trace's busiest load."
            .formatted(number(lowestPeakRate() / capacity.window().rate())));
  }

  List<Stage> bottlenecks() {
    return modes.values().stream().map(Capacity.Mode::bottleneck).toList();
  }

  boolean nothingCrossed() {
    return modes.values().stream()
        .allMatch(
            mode ->
                mode.signing().peakRate() > 0
                    && mode.verifying().points().stream().allMatch(p -> p.serverRate() == 0));
  }

  /** Describes a mode's peak rate, and the cores that the target rate needs. */
  List<String> needs(SignMode wanted) {
    Capacity.Mode mode = modes.get(wanted);
    if (mode == null) {
      return List.of();
    }
    String name = ReportWording.title(wanted);
    String target = millis(capacity.p99());
    if (mode.peakRate() <= 0) {
      return List.of(
          "%s mode misses the p99 target of %s at every load tried, in %s."
              .formatted(name, target, ReportWording.id(mode.bottleneck())));
    }
    String peak =
        ("%s mode with %s meets the p99 target of %s up to a %s %s messages a second, with one core"
                + " to sign and one to verify on each server; %s sets that limit. The trace's"
                + " busiest window has %s a second.")
            .formatted(
                name,
                mode.algorithm(),
                target,
                ReportWording.kind(capacity.basis()),
                number(mode.peakRate()),
                ReportWording.id(mode.bottleneck()),
                number(capacity.window().rate()));
    Capacity.Sizing sizing = mode.sizing();
    if (sizing == null) {
      return mode.peakRate() >= capacity.window().rate()
          ? List.of(peak)
          : List.of(peak + " That is more, so it needs more cores: size them with --target-rate.");
    }
    return List.of(
        ("For %s messages a second with %s headroom, the busiest server is modelled to need %s to sign and %s to"
                + " verify, on %s. It makes %s seals and %s checks a second.")
            .formatted(
                number(sizing.targetRate()),
                percent(sizing.headroom()),
                Wording.groupedCount(sizing.signingCores(), "core"),
                ReportWording.count(sizing.verifyingCores()),
                Wording.groupedCount(sizing.replicas(), "replica"),
                number(sizing.sealsPerSecond()),
                number(sizing.checksPerSecond())),
        peak);
  }

  /** Says whether splicing raises the peak rate. */
  List<String> splicing() {
    Capacity.Mode merkle = modes.get(MERKLE);
    Capacity.Mode spliced = modes.get(SPLICED);
    if (merkle == null || spliced == null || merkle.peakRate() + spliced.peakRate() <= 0) {
      return List.of();
    }
    String rates =
        "%s messages a second against Merkle mode's %s"
            .formatted(number(spliced.peakRate()), number(merkle.peakRate()));
    String verdict;
    if (clearlyAbove(spliced.peakRate(), merkle.peakRate())) {
      verdict = "Splicing raises the peak rate: " + rates + ".";
    } else if (beats(spliced, merkle)) {
      verdict =
          "Splicing saves cores, %s against %s, though its peak rate is no better: %s."
              .formatted(number(cores(spliced)), number(cores(merkle)), rates);
    } else {
      verdict = "Splicing does not help the peak rate: " + rates + ".";
    }
    double splicedBytes = signatureBytes(spliced);
    double merkleBytes = signatureBytes(merkle);
    return List.of(
        splicedBytes > 0 && merkleBytes > 0
            ? verdict
                + " With both at their peaks, its "
                + Recommendation.price(splicedBytes, merkleBytes)
            : verdict);
  }

  /** Returns the size of a signature at the load tried that is nearest the peak rate, or NaN. */
  static double signatureBytes(Capacity.Mode mode) {
    return mode.signing().points().stream()
        .filter(point -> mode.peakRate() > 0 && !point.overloaded())
        .min(
            Comparator.comparingDouble(point -> Math.abs(Math.log(point.rate() / mode.peakRate()))))
        .map(Capacity.Point::signatureBytes)
        .orElse(Double.NaN);
  }
}
