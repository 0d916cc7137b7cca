package org.splicesig.benchmarks.soak;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.splicesig.benchmarks.ResultTable;

/** What the server must achieve, and whether it has. Not thread-safe. */
final class Criteria {
  static final double SHARE_OF_PEAK = 0.8;

  /** MiB by which the least in the last third may exceed the least in the first. */
  private static final ProcessMemory GROWTH = new ProcessMemory(8, 16, 32);

  private static final double PROMPT_MILLIS = 1000;

  private final ResultTable table = new ResultTable("Counts are of the whole run.");
  private final List<String> failed = new ArrayList<>();

  void faults(List<PhaseCounters> tallies) {
    for (SoakCounter count : SoakCounter.values()) {
      if (count.isFault()) {
        exactly(count.label, tallies.stream().mapToLong(tally -> tally.get(count)).sum(), 0);
      }
    }
  }

  /** A server could have no faults by refusing everything, or because no trouble reached it. */
  void soak(PhaseResult soak, PhaseResult peak) {
    atLeast("soak: served, over the peak", soak.served() / peak.served(), 0.9 * SHARE_OF_PEAK);
    for (SoakCounter event :
        List.of(
            SoakCounter.REJECTED,
            SoakCounter.LISTS_SIGNED,
            SoakCounter.LISTS_ACCEPTED,
            SoakCounter.LISTS_REJECTED,
            SoakCounter.RESENT,
            SoakCounter.SEAL_FAILED,
            SoakCounter.SEAL_TIMED_OUT)) {
      long count = soak.tally().get(event);
      check("soak: " + event.label, count, "some", count > 0);
    }
  }

  /** Half of each trouble's messages must have reached a queue, by the server's own count. */
  void troubleClients(MemoryStressClients.Counts counts, int rounds) {
    double half = rounds / 2.0;
    atLeast(
        "soak: verifications cancelled",
        (double) counts.cancelled(),
        half * CancellingClient.MESSAGES);
    atLeast(
        "soak: signings timed out",
        (double) counts.timedOut(),
        half * ShortDeadlineClient.MESSAGES);
    atLeast("soak: new stream names", (double) counts.streamNames(), half * ManyKeysClient.ITEMS);
    exactly("soak: keys given new stream names", counts.keysUsed(), SoakServerFiles.MANY_KEYS);
  }

  /**
   * Takes what had been served at the soak's start, and after each window of this many seconds.
   * Returns a sentence that says which client was served worst, and when.
   */
  @CanIgnoreReturnValue
  String servedThroughout(List<Map<SoakClient, Long>> totals, int seconds, PhaseResult peak) {
    String worst = "";
    double least = Double.POSITIVE_INFINITY;
    for (int i = 1; i < totals.size(); i++) {
      for (Map.Entry<SoakClient, Long> total : totals.get(i).entrySet()) {
        long served = total.getValue() - totals.get(i - 1).getOrDefault(total.getKey(), 0L);
        double share = (double) served / seconds / peak.served(total.getKey());
        if (share < least) {
          worst =
              "The worst served was %s, in the window ending at %d s."
                  .formatted(total.getKey(), i * seconds);
        }
        least = Math.min(least, share);
      }
    }
    // The plug-in's client is offered 0.8, and loses up to half of that to the plug-in's troubles.
    atLeast("soak: any client's worst " + seconds + " s, over its peak", least, 0.25);
    return worst;
  }

  /** The server must be none the worse for the soak. The margin is for a shared machine's drift. */
  void recovery(PhaseResult again, PhaseResult peak) {
    atLeast("peak again, over the peak", again.served() / peak.served(), 0.7);
  }

  /** Takes at least three samples, in order. */
  void memory(List<ProcessMemory> samples) {
    ProcessMemory first = ProcessMemory.least(ProcessMemory.third(samples, 0));
    ProcessMemory last = ProcessMemory.least(ProcessMemory.third(samples, 2));
    atMost("growth of the live heap, MiB", last.heap() - first.heap(), GROWTH.heap());
    atMost("growth of direct memory, MiB", last.direct() - first.direct(), GROWTH.direct());
    if (first.resident() > 0) {
      atMost(
          "growth of resident memory, MiB", last.resident() - first.resident(), GROWTH.resident());
    }
  }

  /** Judges twice the peak, of which streams may keep their excess off the wire. */
  void overload(PhaseResult twice, PhaseResult peak) {
    String name = twice.name() + ": ";
    PhaseCounters tally = twice.tally();
    atLeast(name + "offered, over the peak", twice.offered() / peak.served(), 1.9);
    atLeast(name + "served, over the peak", twice.served() / peak.served(), 0.75);
    // Or it was no overload, as the peak was too low.
    atMost(name + "served, over offered", twice.served() / twice.offered(), 0.8);
    atLeast(
        name + "the worst-served client, over its peak",
        Stream.of(SoakClient.values())
            .mapToDouble(client -> twice.served(client) / peak.served(client))
            .min()
            .orElseThrow(),
        0.1);
    atMost(
        name + "ms to a unary answer, p99",
        PhaseCounters.millis(tally.called, 99),
        2 * PROMPT_MILLIS);
    atMost(name + "ms to a refusal, p99", PhaseCounters.millis(tally.refusal, 99), PROMPT_MILLIS);
  }

  /** The same, but every call must be made, and so the excess must be refused. */
  void unaryOverload(PhaseResult twice, PhaseResult peak) {
    overload(twice, peak);
    atLeast(twice.name() + ": sent, over the peak", twice.sent() / peak.served(), 1.9);
    long refused = twice.tally().get(SoakCounter.REFUSED);
    check(twice.name() + ": refused", refused, "some", refused > 0);
  }

  void exactly(String what, long measured, long wanted) {
    check(what, measured, ResultTable.text(wanted), measured == wanted);
  }

  void atLeast(String what, double measured, double least) {
    check(
        what,
        measured,
        "at least " + ResultTable.text(least),
        Double.isFinite(measured) && measured >= least);
  }

  private void atMost(String what, double measured, double most) {
    check(what, measured, "at most " + ResultTable.text(most), measured <= most);
  }

  private void check(String what, Number measured, String wanted, boolean passed) {
    if (!passed) {
      failed.add(what);
    }
    table
        .row("criterion", what)
        .and("measured", Double.isFinite(measured.doubleValue()) ? measured : "none")
        .and("wanted", wanted)
        .and("result", passed ? "pass" : "FAIL");
  }

  List<String> failed() {
    return List.copyOf(failed);
  }

  boolean passed() {
    return failed.isEmpty();
  }

  String markdown() {
    return table.markdown();
  }
}
