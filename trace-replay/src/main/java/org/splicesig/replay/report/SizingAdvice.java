package org.splicesig.replay.report;

import static org.splicesig.replay.report.ReportWording.exact;
import static org.splicesig.replay.report.ReportWording.millis;
import static org.splicesig.replay.report.ReportWording.number;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.splicesig.SignMode;
import org.splicesig.internal.io.Wording;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Capacity.Choice;

/**
 * Words the answer to the operator's question: what does this load need in all, and at what cost?
 */
final class SizingAdvice {
  private final Capacity capacity;
  private final Capacity.Target target;

  SizingAdvice(Capacity capacity) {
    this.capacity = capacity;
    target = capacity.target();
  }

  /** Returns the choice that can meet the target under the lowest cap, or null if none can. */
  static @Nullable Choice underLowestCap(Capacity capacity) {
    return capacity.choices().stream()
        .filter(choice -> choice.lowestCap() != null)
        .filter(choice -> choice.mode() != null || capacity.target().anyChoice())
        .min(Comparator.comparingDouble(choice -> Objects.requireNonNull(choice.lowestCap())))
        .orElse(null);
  }

  Recommendation recommendation() {
    Choice advised = capacity.advised();
    Capacity.Sizing sizing = advised == null ? null : advised.sizing();
    String load =
        "%s messages a second with p99 within %s"
            .formatted(number(target.rate()), millis(capacity.p99()));
    if (advised == null || sizing == null) {
      return unmet(load);
    }
    List<String> details = new ArrayList<>(List.of(needs(sizing)));
    String scale = number(target.scale());
    details.add(
        month(
            scale.equals("1") ? "of this traffic" : "of " + scale + " times this traffic",
            sizing.fleet().month(),
            capacity.oneCallEach()));
    details.add(
        month(
            "at the peak, day and night",
            sizing.fleet().monthAtPeak(),
            capacity.oneCallEachAtPeak()));
    details.addAll(seals(advised, sizing));
    details.addAll(alternative(advised));
    return new Recommendation(
        ReportWording.id(advised),
        "For %s, use %s%s."
            .formatted(
                load, ReportWording.name(advised), advised.mode() == null ? "" : deployment()),
        details);
  }

  private String deployment() {
    return (target.bundles() ? " with bundles" : "")
        + (target.service() ? ", through the service" : ", embedded");
  }

  private Recommendation unmet(String load) {
    Choice lowest = underLowestCap(capacity);
    Double cap = lowest == null ? null : lowest.lowestCap();
    if (lowest != null && cap != null) {
      return new Recommendation(
          null,
          "A cap of %s seals a second cannot carry %s: the lowest cap that can is %s."
              .formatted(exact(target.sealCap()), load, exact(cap)),
          List.of(
              ("That is for each server's key, with %s, as modelled. More cores or replicas do not"
                      + " help, since they share the key. Raise --seals-per-second, or --p99.")
                  .formatted(ReportWording.name(lowest))));
    }
    List<String> details =
        new ArrayList<>(
            Recommendation.remedies(
                capacity.modes().stream().map(Capacity.Mode::bottleneck).toList(),
                capacity.basis()));
    details.add("If the target is shorter than one key operation, raise --p99.");
    return new Recommendation(
        null,
        "No number of cores and no cap on seals carries %s, as modelled.".formatted(load),
        details);
  }

  private String needs(Capacity.Sizing sizing) {
    Capacity.Totals fleet = sizing.fleet();
    String all =
        "%s on %s, and %s seals a second"
            .formatted(
                Wording.groupedCount(fleet.cores(), "core"),
                Wording.groupedCount(fleet.replicas(), "replica"),
                number(fleet.sealsPerSecond()));
    String signing = ReportWording.busy(sizing.signingBusy());
    String verifying = ReportWording.busy(sizing.verifyingBusy());
    String own =
        "%s to sign and %s to verify, which are %s busy, with a modelled p99 of %s and %s"
            .formatted(
                Wording.groupedCount(sizing.signingCores(), "core"),
                ReportWording.count(sizing.verifyingCores()),
                signing.equals(verifying) ? "each " + signing : signing + " and " + verifying,
                millis(sizing.signP99Ms()),
                millis(sizing.verifyP99Ms()));
    return fleet.servers() == 1
        ? "In all: %s. That is %s.".formatted(all, own)
        : "In all, for %s: %s. The busiest has %s."
            .formatted(Wording.groupedCount(fleet.servers(), "server"), all, own);
  }

  private static String month(String kind, Capacity.Month month, Capacity.Month oneCallEach) {
    return "A month %s: %s. With one KMS call for each message: %s."
        .formatted(kind, use(month, " key operations", " stored"), use(oneCallEach, "", ""));
  }

  private static String use(Capacity.Month month, String seals, String bytes) {
    Double cost = month.cost();
    String priced =
        month.sealCost() == null ? " for storage" : month.storageCost() == null ? " for seals" : "";
    return ReportWording.large(month.seals())
        + seals
        + " and "
        + ReportWording.bytes(month.storedBytes())
        + bytes
        + (cost == null ? "" : ", costing " + ReportWording.money(cost) + priced);
  }

  private List<String> seals(Choice advised, Capacity.Sizing sizing) {
    double cap = sizing.settings().sealsPerSecond() * sizing.signingCores();
    if (!Double.isFinite(cap) || advised.mode() == null || advised.mode() == SignMode.SIMPLE) {
      return List.of();
    }
    Double lowest = advised.lowestCap();
    String why;
    if (lowest == null) {
      why = ", so that its peers have fewer to check.";
    } else if (cap > lowest * 1.001) {
      why =
          ". The fewest that meet the target are %s, with no time left for pauses."
              .formatted(exact(lowest));
    } else {
      why = ". No fewer meet the target, and no time is left for pauses.";
    }
    return List.of("Cap each server's key at " + exact(cap) + " seals a second" + why);
  }

  /** Says how plain signatures compare with the advice or, if they are advised, the best mode. */
  private List<String> alternative(Choice advised) {
    Choice other = advised.mode() == null ? capacity.cheapestMode() : capacity.plain();
    if (other == null) {
      return List.of();
    }
    Capacity.Sizing sizing = other.sizing();
    Double lowest = other.lowestCap();
    if (sizing == null) {
      return List.of(
          lowest == null
              ? "Plain signatures cannot meet the target."
              : "Plain signatures would need a cap of %s.".formatted(exact(lowest)));
    }
    String needs =
        "%s would need %s, and in a month %s."
            .formatted(
                ReportWording.name(other),
                Wording.groupedCount(sizing.fleet().cores(), "core"),
                use(sizing.fleet().month(), " key operations", ""));
    if (advised.mode() == null) {
      return List.of(
          "They need no splicesig: sign each %s directly. With splicesig, %s"
              .formatted(
                  target.bundles() ? "list, if it is only ever kept whole," : "message", needs));
    }
    boolean better = other.equals(capacity.cheapestOfAll());
    return List.of(
        ReportWording.capital(needs)
            + (better ? " They are cheaper, but --mode leaves them out." : ""));
  }

  /** States the rule by which the advice is chosen. */
  static String rule(Capacity.Target target) {
    return "The advice goes by the fleet's cores, %sthen its month's %s. Choices within a tenth of the least tie, and the simplest wins."
        .formatted(
            target.sealPrice() != null && target.storagePrice() != null ? "then its cost, " : "",
            target.metered() ? "seals, then bytes" : "bytes, then seals");
  }
}
