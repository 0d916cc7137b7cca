package org.splicesig.replay.report;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.SignMode.MERKLE;
import static org.splicesig.SignMode.SIMPLE;
import static org.splicesig.SignMode.SPLICED;
import static org.splicesig.replay.report.Samples.capacity;
import static org.splicesig.replay.report.Samples.merkle;
import static org.splicesig.replay.report.Samples.mode;
import static org.splicesig.replay.report.Samples.replay;
import static org.splicesig.replay.report.Samples.simple;
import static org.splicesig.replay.report.Samples.spliced;
import static org.splicesig.replay.result.Stage.SIGNING;
import static org.splicesig.replay.result.Stage.VERIFYING;

import org.junit.jupiter.api.Test;
import org.splicesig.SignMode;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Replay;
import org.splicesig.replay.result.StreamChoice;

class RecommendationTest {
  private static Recommendation of(Samples.Draft... drafts) {
    return Recommendation.of(replay(drafts));
  }

  private static String expect(Recommendation found, SignMode mode, String... phrases) {
    return expectId(found, mode == null ? null : ReportWording.id(mode), phrases);
  }

  private static String expectId(Recommendation found, String mode, String... phrases) {
    String all = found.headline() + " " + String.join(" ", found.details());
    assertEquals(mode, found.mode(), all);
    for (String phrase : phrases) {
      assertTrue(all.contains(phrase), phrase + " is not in: " + all);
    }
    return all;
  }

  private static Samples.Draft unbatched(Samples.Draft draft) {
    return draft.with(d -> d.seals = 590_000);
  }

  @Test
  void answersWithCoresOperationsLatencyAndPrice() {
    expect(
        of(simple(), merkle(), spliced()),
        SPLICED,
        "Use spliced mode: it saves 60% of Merkle mode's checks",
        "one core to sign and one to verify",
        "100,000 seals and 160,000 checks in 10 min",
        "modelled p99 latency is 1.23 ms to sign and 4.2 ms to verify",
        "263 seals a second in the busiest 5 s",
        "366 bytes, 131 more",
        "Every mode keeps up");
  }

  @Test
  void splicingMustSaveATenth() {
    expect(
        of(merkle(), spliced().with(d -> d.checks = 364_000L)),
        MERKLE,
        "splicing does not help",
        "only 9%",
        "131 more");
    expect(of(merkle(), spliced().with(d -> d.checks = 356_000L)), SPLICED, "saves 11%");
    expect(of(merkle(), spliced().with(d -> d.checks = 410_000L)), MERKLE, "saves none");
  }

  @Test
  void lightTrafficNeedsNoBatching() {
    Samples.Draft same = unbatched(spliced()).with(d -> d.checks = 400_000L);
    expect(
        of(simple(), unbatched(merkle()), same),
        SIMPLE,
        "even batching does not help",
        "batches hold one message");
    expect(of(simple().overloaded(VERIFYING, false), unbatched(merkle()), same), MERKLE);
  }

  @Test
  void aSavingFarFromTheLimitsSaysBoth() {
    String[] both = {"Any mode will do", "saves 60%", "far from its limits"};
    expect(of(simple(), unbatched(merkle()), unbatched(spliced())), SPLICED, both);
  }

  @Test
  void nothingCrossed() {
    expect(
        of(merkle().with(Samples::nothingCrosses), spliced().with(Samples::nothingCrosses)),
        MERKLE,
        "Nothing crossed between servers",
        "no latency to verify");
  }

  @Test
  void overloadEverywhereNamesTheRemedyForItsStage() {
    String signing =
        expect(
            of(simple().overloaded(SIGNING, true), merkle().overloaded(SIGNING, false)),
            null,
            "Every mode overloads on this traffic, as modelled",
            "faster key",
            "more seals a second");
    assertFalse(signing.contains("--stream"));
    Samples.Draft behind = spliced().overloaded(VERIFYING, true);
    expect(of(behind), null, "Spliced mode overloads", "--stream server", "more cores");
    Replay byServer = replay(Samples.basis(false, StreamChoice.SERVER), behind);
    String all = expect(Recommendation.of(byServer), null, "more cores");
    assertFalse(all.contains("--stream") || all.contains("modelled"), all);
  }

  @Test
  void countsOfARunCutShortAreNeverCompared() {
    Samples.Draft stopped = merkle().overloaded(VERIFYING, true).with(d -> d.checks = 777L);
    String all = expect(of(stopped, spliced()), SPLICED, "keeps up where Merkle", "cut short");
    assertFalse(all.contains("777") || all.contains("%"), all);
    all = expect(of(merkle(), spliced().overloaded(SIGNING, true)), MERKLE, "does not help");
    assertFalse(all.contains("%"), all);
    all =
        expect(
            of(simple(), stopped, spliced().overloaded(SIGNING, true)),
            SIMPLE,
            "no other kept up",
            "no whole counts");
    assertFalse(all.contains("%"), all);
  }

  @Test
  void missingModesAndCountsGiveNoVerdictOnSplicing() {
    String all =
        expect(Recommendation.of(Samples.remote()), SPLICED, "service keeps up", "measured");
    assertFalse(all.contains("core") || all.contains("checks"), all);
    assertFalse(expect(of(simple(), merkle()), MERKLE, "replay both").contains("does not help"));
    expect(of(simple(), spliced()), SPLICED, "replay both");
    expect(of(), null, "No messages");
  }

  @Test
  void theWholeAnswerIsForTheCheapestChoice() {
    expect(
        Recommendation.of(Samples.typicalCapacity()),
        SPLICED,
        "For 100,000 messages a second with p99 within 50 ms, use spliced mode, embedded.",
        "for 65 servers: 260 cores on 65 replicas",
        "1 core to sign and 3 to verify, which are under 1% and 62% busy",
        "10 times this traffic: 2.46 billion key operations and 210 TB stored, costing 41,700",
        "one KMS call for each message: 78 billion and 15 TB, costing 1.17 million",
        "at 41 seals a second. The fewest that meet the target are 34",
        "Plain signatures would need 6,565 cores");
  }

  @Test
  void aHigherPeakRateOrAFewCoresBuyNothing() {
    expect(Recommendation.of(capacity(mode(MERKLE, 2e5, 2e5), mode(SPLICED, 4e6, 4e6))), MERKLE);
    // 17 cores against 16 on each server, and then against 15.
    expect(Recommendation.of(capacity(mode(MERKLE, 9e3, 9e3), mode(SPLICED, 9e3, 1e4))), MERKLE);
    expect(
        Recommendation.of(capacity(mode(MERKLE, 9e3, 9e3), mode(SPLICED, 9e3, 1.05e4))), SPLICED);
  }

  @Test
  void plainSignaturesAreAdvisedWhenTheyAreCheaper() {
    Capacity capacity =
        capacity(
            Samples.basis(true, StreamChoice.CONVERSATION),
            Samples.sizing(1, 42, 64, "a"),
            mode(MERKLE, 2e5, 2e5));
    expectId(
        Recommendation.of(capacity),
        "plain",
        "use plain signatures.",
        "Merkle mode would need 130 cores");
  }

  @Test
  void anUnmetTargetNamesWhatWouldMeetIt() {
    expect(
        Recommendation.of(Samples.cappedCapacity()),
        null,
        "A cap of 20,000 seals a second cannot",
        "the lowest cap that can is 34,000");
    Capacity none = Samples.degenerateCapacities().get(0);
    expect(Recommendation.of(none), null, "No number of cores", "faster key", "--p99");
  }
}
