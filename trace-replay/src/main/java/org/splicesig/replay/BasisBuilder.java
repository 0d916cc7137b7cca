package org.splicesig.replay;

import com.google.errorprone.annotations.FormatMethod;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import org.splicesig.replay.result.Basis;
import org.splicesig.replay.run.Links;
import org.splicesig.replay.traffic.Homes;
import org.splicesig.replay.traffic.IndexedTrace;

/** Builds a result's {@link Basis}: how the trace was changed, and which figures are measured. */
final class BasisBuilder {
  final List<String> measured = new ArrayList<>();
  final List<String> modelled = new ArrayList<>();

  /** What a run in real time measures. */
  String timed = "every count, size and latency";

  private final List<String> notes = new ArrayList<>();
  private final IndexedTrace indexedTrace;
  private final Homes homes;
  private final Scenario scenario;

  BasisBuilder(IndexedTrace indexedTrace, Homes homes, Scenario scenario) {
    this.indexedTrace = indexedTrace;
    this.homes = homes;
    this.scenario = scenario;
    modelled.add(homes.isRandom() ? "users' servers, at random" : "users' servers, by domain");
    modelled.add(
        indexedTrace.usersWithLogins() == 0
            ? "who is online: a minute either side of each message"
            : "who is online: from login to logoff, and a minute either side of each message");
    modelled.add(
        "spliced verifiers defer until a reader comes, with no longest delay; others are eager");
    if (scenario.bundles) {
      modelled.add(
          "a list for each destination, closed a tenth less often than the key may seal; its"
              + " bundle's bytes are shared among its messages");
    }
    describeTrace();
    describeLinks(scenario.faults);
  }

  private void describeTrace() {
    if (indexedTrace.ties() > 0) {
      note(
          "%,d messages share their time with an earlier one, and were spread over that %s tick.",
          indexedTrace.ties(), Ranges.time((double) indexedTrace.trace().resolutionNanos()));
    }
    if (indexedTrace.shortened() > 0) {
      note(
          "%,d silences were shortened to %s.",
          indexedTrace.shortened(), Ranges.time((double) scenario.maxGapNanos));
    }
    if (indexedTrace.unsized() > 0) {
      note(
          "%,d messages have no size, and were given %d bytes.",
          indexedTrace.unsized(), IndexedTrace.DEFAULT_SIZE);
    }
    if (indexedTrace.watched() > 0) {
      note(
          "%,d messages have no sender or nobody to read them. They go from one writer to one"
              + " reader on another server, who is online when the writer is.",
          indexedTrace.watched());
    }
  }

  private void describeLinks(Links.Faults faults) {
    if (!faults.equals(Links.Faults.NONE)) {
      modelled.add(
          String.format(
              Locale.ROOT,
              "links with a delay of %s, %.1f%% lost, %.1f%% reordered and %.1f%% forged",
              Ranges.time((double) faults.delayNanos()),
              100 * faults.loss(),
              100 * faults.reordering(),
              100 * faults.forgery()));
    }
  }

  @FormatMethod
  void note(String format, Object... values) {
    notes.add(String.format(Locale.ROOT, format, values));
  }

  /** Returns the basis of a result from queues in this process, with the keys' costs added. */
  Basis embedded(ScenarioKeys keys, boolean realTime) {
    if (realTime) {
      measured.add(
          timed
              + (scenario.hasOutsideSealer()
                  ? ", with the real sealer and no added delay"
                  : ", with real keys on this machine"));
    } else {
      measured.addAll(keys.costs(true));
      modelled.add(
          0,
          "every latency, rate and count, from the real queues on a simulated clock with stand-in seals");
      modelled.addAll(1, keys.costs(false));
    }
    if (scenario.sealLatencyNanos > 0) {
      modelled.add(
          "a key service's round trip, "
              + Ranges.time((double) scenario.sealLatencyNanos)
              + " (simulated)");
    }
    if (Double.isFinite(keys.sealLimits().sealsPerSecond())) {
      note(
          "Each server's key makes at most %s seals a second.",
          Ranges.plain(keys.sealLimits().sealsPerSecond()));
    }
    return basis(realTime);
  }

  Basis basis(boolean realTime) {
    return new Basis(
        indexedTrace.trace().name(),
        indexedTrace.trace().understanding(),
        !realTime,
        scenario.streamChoice(),
        homes.servers(),
        scenario.seed,
        List.copyOf(measured),
        List.copyOf(modelled),
        List.copyOf(notes));
  }
}
