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
    return Recommendation.of(replay(drafts), null);
  }

  private static String expect(Recommendation found, SignMode mode, String... phrases) {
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
    Capacity roomy = capacity(mode(SIMPLE, 15e3, 15e3, 0), mode(MERKLE, 1e5, 1e5, 0));
    expect(Recommendation.of(replay(simple(), merkle(), spliced()), roomy), SPLICED, both);
    expect(Recommendation.of(roomy), MERKLE, "the weakest carries 10 times");
  }

  @Test
  void nothingCrossed() {
    expect(
        of(merkle().with(Samples::nothingCrosses), spliced().with(Samples::nothingCrosses)),
        MERKLE,
        "Nothing crossed between servers",
        "no latency to verify");
    expect(Recommendation.of(Samples.degenerateCapacities().get(1)), MERKLE, "Nothing crossed");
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
    String all = expect(Recommendation.of(byServer, null), null, "more cores");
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
        expect(Recommendation.of(Samples.remote(), null), SPLICED, "service keeps up", "measured");
    assertFalse(all.contains("core") || all.contains("checks"), all);
    assertFalse(expect(of(simple(), merkle()), MERKLE, "replay both").contains("does not help"));
    expect(of(simple(), spliced()), SPLICED, "replay both");
    expect(of(), null, "No messages");
  }

  @Test
  void capacityPrefersTheSimplestModeThatIsNotClearlyBeaten() {
    expect(
        Recommendation.of(Samples.typicalCapacity(0)),
        SPLICED,
        "a modelled 70,000 messages a second",
        "Splicing raises the peak rate");
    Capacity level = capacity(mode(MERKLE, 1e3, 9e3, 0), mode(SPLICED, 1.05e3, 9e4, 0));
    expect(Recommendation.of(level), MERKLE, "does not help the peak rate", "--target-rate");
    expect(Recommendation.of(replay(merkle(), spliced()), level), MERKLE, "carries no more load");
    expect(
        Recommendation.of(capacity(mode(SIMPLE, 9e3, 9e3, 0), mode(MERKLE, 9e3, 9e3, 0))),
        SIMPLE,
        "Even batching does not help");
    expect(
        Recommendation.of(capacity(mode(MERKLE, 9e3, 9e3, 1e5), mode(SPLICED, 9e3, 9e4, 1e5))),
        SPLICED,
        "saves cores, 18 against 32");
  }

  @Test
  void aTargetRateDecidesThePagesMode() {
    Replay noSaving = replay(merkle(), spliced().with(d -> d.checks = 400_000L));
    expect(
        Recommendation.of(noSaving, Samples.typicalCapacity(1e5)),
        SPLICED,
        "For 100,000 messages a second, use spliced mode",
        "30% headroom",
        "1 core to sign and 3 to verify, on 1 replica");
  }

  @Test
  void aPeakOfZero() {
    Capacity none = Samples.degenerateCapacities().get(0);
    expect(Recommendation.of(none), null, "No mode's modelled p99", "faster key", "--p99");
    expect(Recommendation.of(replay(spliced()), none), SPLICED, "misses the p99 target of 50 ms");
  }
}
