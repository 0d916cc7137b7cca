package org.splicesig.benchmarks.soak;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Each criterion fails on figures that are wrong in its one respect. */
class CriteriaTest {
  private static final long SECOND = 1_000_000_000;
  private static final List<SoakCounter> TROUBLES =
      List.of(
          SoakCounter.REJECTED,
          SoakCounter.LISTS_SIGNED,
          SoakCounter.LISTS_ACCEPTED,
          SoakCounter.LISTS_REJECTED,
          SoakCounter.RESENT,
          SoakCounter.SEAL_FAILED,
          SoakCounter.SEAL_TIMED_OUT);

  private final PhaseResult peak =
      new PhaseResult("peak", 1, 100, 100, 100, 1, 1, serving(SoakClient.values()));

  @Test
  void oneFaultInAnyStretchFails() {
    List<SoakCounter> faults =
        Stream.of(SoakCounter.values()).filter(SoakCounter::isFault).toList();
    assertTrue(
        faults.containsAll(
            List.of(
                SoakCounter.FORGERY_ACCEPTED,
                SoakCounter.GENUINE_REJECTED,
                SoakCounter.WRONG_RANGE,
                SoakCounter.BAD_BUNDLE,
                SoakCounter.UNANSWERED)));
    for (SoakCounter count : SoakCounter.values()) {
      PhaseCounters tally = new PhaseCounters();
      tally.add(count, 1);
      assertEquals(
          faults.contains(count) ? List.of(count.label) : List.of(),
          failures(
              criteria ->
                  criteria.faults(List.of(new PhaseCounters(), tally, new PhaseCounters()))));
    }
  }

  @Test
  void aSoakMustServeItsLoadAndMeetEveryTrouble() {
    assertEquals(List.of(), soak(79, TROUBLES));
    assertEquals(List.of("soak: served, over the peak"), soak(70, TROUBLES));
    for (SoakCounter missing : TROUBLES) {
      assertEquals(
          List.of("soak: " + missing.label),
          soak(79, TROUBLES.stream().filter(trouble -> trouble != missing).toList()));
    }
  }

  @Test
  void eachTroubleClientMustReachTheServer() {
    assertEquals(List.of(), troubleClients(4_000_000, 4_000_000, 1_600_000, 200));
    assertEquals(
        List.of("soak: verifications cancelled"),
        troubleClients(1_000_000, 4_000_000, 1_600_000, 200));
    assertEquals(
        List.of("soak: signings timed out"), troubleClients(4_000_000, 1_000_000, 1_600_000, 200));
    assertEquals(
        List.of("soak: new stream names"), troubleClients(4_000_000, 4_000_000, 1000, 200));
    assertEquals(
        List.of("soak: keys given new stream names"),
        troubleClients(4_000_000, 4_000_000, 1_600_000, 199));
  }

  @Test
  void oneClientUnservedForOneWindowFails() {
    assertEquals(List.of(), servedThroughout(8, 12, 20));
    assertEquals(
        List.of("soak: any client's worst 10 s, over its peak"), servedThroughout(8, 9, 24));
  }

  @Test
  void aServerThatHasSlowedFails() {
    PhaseResult slow = new PhaseResult("again", 1, 60, 60, 60, 1, 1, new PhaseCounters());
    assertEquals(List.of(), failures(criteria -> criteria.recovery(peak, peak)));
    assertEquals(
        List.of("peak again, over the peak"), failures(criteria -> criteria.recovery(slow, peak)));
  }

  @Test
  void aLeakFailsAndWorkInHandDoesNot() {
    assertEquals(List.of(), memory(0, 0, 0));
    assertEquals(List.of("growth of the live heap, MiB"), memory(1, 0, 0));
    assertEquals(List.of("growth of direct memory, MiB"), memory(0, 1, 0));
    assertEquals(List.of("growth of resident memory, MiB"), memory(0, 0, 2));
  }

  @Test
  void anOverloadMustBeOfferedAndServed() {
    assertEquals(List.of(), overload(200, 200, 95, refusing()));
    assertEquals(
        List.of("2: offered, over the peak", "2: sent, over the peak"),
        overload(150, 150, 95, refusing()));
    assertEquals(List.of("2: sent, over the peak"), overload(200, 150, 95, refusing()));
    assertEquals(List.of("2: served, over the peak"), overload(200, 200, 50, refusing()));
    assertEquals(List.of("2: served, over offered"), overload(200, 200, 190, refusing()));
  }

  @Test
  void anOverloadMustBeRefusedPromptlyAndStarveNobody() {
    assertEquals(List.of("2: refused"), overload(200, 200, 95, serving(SoakClient.values())));

    PhaseCounters late = refusing();
    late.refusal.recordValue(2 * SECOND);
    assertEquals(List.of("2: ms to a refusal, p99"), overload(200, 200, 95, late));

    PhaseCounters queued = refusing();
    queued.called.recordValue(5 * SECOND);
    assertEquals(List.of("2: ms to a unary answer, p99"), overload(200, 200, 95, queued));

    PhaseCounters unfair = serving(SoakClient.SIGN_STREAM);
    unfair.add(SoakCounter.REFUSED, 1);
    assertEquals(
        List.of("2: the worst-served client, over its peak"), overload(200, 200, 95, unfair));
  }

  @Test
  void aPeakOfNothingFails() {
    PhaseResult dead = new PhaseResult("peak", 1, 0, 0, 0, 0, 0, new PhaseCounters());
    assertTrue(
        failures(criteria -> criteria.soak(peak, dead)).contains("soak: served, over the peak"));
    assertTrue(
        failures(criteria -> criteria.soak(dead, dead)).contains("soak: served, over the peak"));
  }

  private List<String> soak(double served, List<SoakCounter> troubles) {
    PhaseCounters tally = new PhaseCounters();
    troubles.forEach(trouble -> tally.add(trouble, 1));
    return failures(
        criteria -> criteria.soak(new PhaseResult("soak", 1, 80, 80, served, 1, 1, tally), peak));
  }

  /** Judges the counts as those of a full run. */
  private static List<String> troubleClients(long cancelled, long timedOut, long names, long keys) {
    MemoryStressClients.Counts counts =
        new MemoryStressClients.Counts(cancelled, timedOut, names, keys);
    return failures(criteria -> criteria.troubleClients(counts, 15 * 54));
  }

  /** Takes one client's totals after each window. Another's are steady. */
  private List<String> servedThroughout(long... served) {
    List<Map<SoakClient, Long>> totals =
        new ArrayList<>(List.of(new PhaseCounters().servedByClient()));
    for (long total : served) {
      totals.add(
          Map.of(SoakClient.SIGN_STREAM, 8L * totals.size(), SoakClient.VERIFY_UNARY, total));
    }
    return failures(criteria -> criteria.servedThroughout(totals, 10, peak));
  }

  /** Takes MiB leaked between samples, most of which also find 40 MiB in hand late in the run. */
  private static List<String> memory(double heap, double direct, double resident) {
    List<ProcessMemory> samples =
        IntStream.range(0, 30)
            .mapToObj(
                i ->
                    new ProcessMemory(
                        30 + i * heap + (i > 20 ? 40 : 0), 16 + i * direct, 400 + i * resident))
            .toList();
    return failures(criteria -> criteria.memory(samples));
  }

  private List<String> overload(double offered, double sent, double served, PhaseCounters tally) {
    return failures(
        criteria ->
            criteria.unaryOverload(
                new PhaseResult("2", 1, offered, sent, served, 1, 1, tally), peak));
  }

  private static PhaseCounters serving(SoakClient... clients) {
    PhaseCounters tally = new PhaseCounters();
    Stream.of(clients).forEach(client -> tally.add(client, SoakCounter.SIGNED));
    return tally;
  }

  private static PhaseCounters refusing() {
    PhaseCounters tally = serving(SoakClient.values());
    tally.add(SoakCounter.REFUSED, 1);
    tally.refusal.recordValue(SECOND / 100);
    return tally;
  }

  private static List<String> failures(Consumer<Criteria> judge) {
    Criteria criteria = new Criteria();
    judge.accept(criteria);
    assertEquals(criteria.passed(), !criteria.markdown().contains("FAIL"));
    return criteria.failed();
  }
}
