package org.splicesig.replay;

import static java.time.Duration.ofMillis;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.splicesig.SignMode.MERKLE;
import static org.splicesig.SignMode.SIMPLE;
import static org.splicesig.SignMode.SPLICED;

import java.io.IOException;
import java.time.Duration;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.DoubleFunction;
import java.util.function.Supplier;
import java.util.stream.DoubleStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.splicesig.SignMode;
import org.splicesig.replay.result.Capacity;
import org.splicesig.replay.result.Capacity.Choice;
import org.splicesig.replay.result.Capacity.Sizing;
import org.splicesig.replay.result.Capacity.Totals;
import org.splicesig.replay.result.Run;
import org.splicesig.replay.trace.Trace;
import org.splicesig.replay.trace.WaveTrace;

/** Properties of the whole answer, over small generated traces and with costs that are given. */
class SizingTest {
  private static final Duration P99 = ofMillis(50);

  private static Trace waves(long seed) {
    return WaveTrace.of(200 + 100 * (int) seed, Duration.ofMinutes(3), seed);
  }

  /** Mail among domains of very different sizes. */
  private static Trace mail(long seed) {
    Random random = new Random(seed);
    Supplier<String> user =
        () -> random.nextInt(20) + "@" + "aaaaaabbbcd".charAt(random.nextInt(11));
    Rows rows = new Rows().mail(0, "0@a", "0@b");
    for (int i = 0; i < 700; i++) {
      rows.mail(random.nextDouble() * 50, user.get(), user.get());
    }
    return rows;
  }

  private static Trace trace(long seed) {
    return seed % 2 == 0 ? mail(seed) : waves(seed);
  }

  private static Scenario local() {
    return new Scenario().sealCost(Duration.ofNanos(50_000)).checkCost(Duration.ofNanos(150_000));
  }

  private static Scenario kms() {
    return new Scenario().sealLatency(ofMillis(20)).checkCost(Duration.ofNanos(400_000));
  }

  private static Goal rate(double rate) {
    return new Goal(P99, rate, 0.3, 4, null);
  }

  private static Capacity size(Trace trace, Scenario scenario, Goal goal) throws IOException {
    scenario.sample = 1_500;
    return Replayer.of(trace, scenario).capacity(goal, done -> assertTrue(done >= 0 && done <= 1));
  }

  private static Stream<Sizing> sizings(Capacity capacity) {
    return capacity.choices().stream().map(Choice::sizing).filter(Objects::nonNull);
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2, 3})
  void noSizingExceedsItsKeysCap(long seed) throws IOException {
    Random random = new Random(seed);
    int sized = 0;
    for (double cap : new double[] {45, 100, 2_000}) {
      Scenario scenario = kms().seed(seed).sealsPerSecond(cap);
      Capacity capacity =
          size(
              trace(seed),
              random.nextBoolean() ? scenario.bundles() : scenario,
              rate(Math.pow(10, 1 + 4 * random.nextDouble())));
      for (Sizing sizing : sizings(capacity).toList()) {
        sized++;
        assertTrue(sizing.sealsPerSecond() <= cap, sizing.toString());
        assertTrue(
            sizing.settings().sealsPerSecond() * sizing.signingCores() <= cap, sizing.toString());
        assertTrue(sizing.fleet().sealsPerSecond() <= 1.0001 * cap * sizing.fleet().servers());
        assertTrue(sizing.signP99Ms() <= 50 && sizing.verifyP99Ms() <= 50, sizing.toString());
      }
    }
    assertTrue(sized >= 6);
  }

  /** With hashes this slow, the busiest server needs several cores, which share the key. */
  @ParameterizedTest
  @CsvSource({"300,1350,false", "40000,200000,true"})
  void theLowestCapIsNamedAndIsExact(long hashNanos, double rate, boolean several)
      throws IOException {
    DoubleFunction<Scenario> capped =
        cap ->
            kms().modes(List.of(MERKLE)).hashCost(Duration.ofNanos(hashNanos)).sealsPerSecond(cap);
    Capacity tooLow = size(waves(1), capped.apply(20), rate(rate));
    assertNull(tooLow.advised());
    double lowest = tooLow.modes().get(0).choice().lowestCap();
    Sizing sizing = size(waves(1), capped.apply(lowest), rate(rate)).advised().sizing();
    assertEquals(several, sizing.signingCores() > 1);
    // A message may wait out one interval between seals, and then the 20 ms round trip.
    assertTrue(
        lowest / sizing.signingCores() > 1e3 / 31
            && lowest / sizing.signingCores() < (several ? 70 : 36),
        "" + lowest);
    assertEquals(lowest, sizing.sealsPerSecond(), 0.1 * lowest);
    assertNull(size(waves(1), capped.apply(0.99 * lowest), rate(rate)).advised());
  }

  @ParameterizedTest
  @ValueSource(longs = {1, 2})
  void moreLoadNeverNeedsLessAndNothingBeatsTheAdvice(long seed) throws IOException {
    for (boolean remote : new boolean[] {true, false}) {
      Capacity lighter = null;
      for (double rate = 20; rate < 2e7; rate *= 14) {
        Capacity capacity = size(trace(seed), (remote ? kms() : local()).seed(seed), rate(rate));
        Totals advised = capacity.advised().sizing().fleet();
        sizings(capacity)
            .map(Sizing::fleet)
            .forEach(other -> assertFalse(beats(other, advised), other + " beats " + advised));
        for (int i = 0; lighter != null && i < capacity.choices().size(); i++) {
          Sizing less = lighter.choices().get(i).sizing();
          Sizing more = capacity.choices().get(i).sizing();
          String both = less + " and " + more;
          assertTrue(less.signingCores() <= more.signingCores(), both);
          assertTrue(less.verifyingCores() <= more.verifyingCores(), both);
          assertTrue(less.fleet().cores() <= more.fleet().cores(), both);
          assertTrue(less.fleet().month().storedBytes() < more.fleet().month().storedBytes(), both);
          // A local key's seals cost only its core, and a cap on them is how it saves cores.
          assertTrue(!remote || less.sealsPerSecond() <= more.sealsPerSecond(), both);
          assertTrue(!remote || less.fleet().month().seals() <= more.fleet().month().seals(), both);
        }
        lighter = capacity;
      }
    }
  }

  /** Two round trips miss the target, so only seals that are spaced out can meet it. */
  @ParameterizedTest
  @CsvSource({"26,1", "30,1", "35,8"})
  void aSlowKeyNeedsSpacedSealsAndNoMoreCores(long millis, int servers) throws IOException {
    Scenario scenario = kms().sealLatency(ofMillis(millis)).servers(servers);
    Choice advised = size(waves(1), scenario, rate(5_000.0 * servers)).advised();
    assertEquals(MERKLE, advised.mode());
    assertEquals(1, advised.sizing().signingCores());
    assertEquals(1, advised.lowestCap() * (50 - millis) / 1e3, 0.1);
  }

  /** Fewer of all three, or no more of any and clearly fewer of one. */
  private static boolean beats(Totals one, Totals other) {
    DoubleSummaryStatistics ratios =
        DoubleStream.of(
                (double) one.cores() / other.cores(),
                one.month().seals() / other.month().seals(),
                one.month().storedBytes() / other.month().storedBytes())
            .summaryStatistics();
    return ratios.getMax() < 1 || (ratios.getMax() <= 1 && ratios.getMin() < 0.9);
  }

  @Test
  void theMachinesSpeedDoesNotFlipTheAdvice() throws IOException {
    for (long checkNanos : new long[] {40_000, 130_000, 400_000}) {
      Scenario scenario =
          kms()
              .modes(List.of(MERKLE, SPLICED))
              .checkCost(Duration.ofNanos(checkNanos))
              .hashCost(Duration.ofNanos(checkNanos / 200));
      assertEquals(MERKLE, size(waves(1), scenario, rate(220)).advised().mode());
    }
  }

  @Test
  void plainSignaturesAreAdvisedUntilBatchingSavesSomething() throws IOException {
    Choice light = size(waves(1), local(), rate(1_000)).advised();
    assertNull(light.mode());
    assertEquals(64, light.sizing().signatureBytes());
    assertEquals(
        SIMPLE,
        size(waves(1), local().modes(List.of(SIMPLE, MERKLE)), rate(1_000)).advised().mode());
    Choice heavy = size(waves(1), local(), rate(300_000)).advised();
    assertEquals(MERKLE, heavy.mode());
    assertEquals(16, heavy.sizing().fleet().cores());
    assertEquals(MERKLE, size(waves(1), kms(), rate(5_000)).advised().mode());
    // Dear storage outweighs cheap seals.
    assertNull(
        size(waves(1), kms(), new Goal(P99, 5_000.0, 0.3, 4, null, 1, 1e-9, 1.0)).advised().mode());
  }

  /** The replay plays every server and every message, with none of the trials' short cuts. */
  @ParameterizedTest
  @CsvSource({
    "MERKLE,false,8,300,20",
    "SPLICED,false,8,1000,20",
    "MERKLE,false,1,20000,2",
    "MERKLE,true,8,1000,10",
    "SPLICED,true,2,40000,1"
  })
  void aReplayOfTheAdviceBearsItOut(
      SignMode mode, boolean bundles, int servers, double rate, int seconds) throws IOException {
    Scenario scenario = kms().modes(List.of(mode)).servers(servers);
    Sizing sizing =
        Replayer.of(waves(1), bundles ? scenario.bundles() : scenario)
            .capacity(rate(rate), done -> {})
            .advised()
            .sizing();
    scenario
        .sealsPerSecond(sizing.settings().sealsPerSecond())
        .load(rate(rate))
        .duration(Duration.ofSeconds(seconds));
    Run run = Replayer.of(waves(1), scenario).replay(done -> {}).runs().get(0);
    assertEquals(1, run.messages() / run.seconds() / rate, 0.1);
    assertTrue(
        run.signLatency().p99() <= 50 && run.latency().p99() <= 50, run.signLatency().toString());
    assertEquals(1, run.seals() / run.seconds() / sizing.fleet().sealsPerSecond(), 0.15);
    assertEquals(1, run.signatureBytes() / sizing.signatureBytes(), 0.2);
  }

  @Test
  void aMonthFollowsTheTraceAndIsPriced() throws IOException {
    // One minute at 10 a second, in a trace of ten minutes.
    Rows rows = new Rows().mail(600, "1@a", "2@b");
    for (int i = 0; i < 599; i++) {
      rows.mail(i / 10.0, "1@a", "2@b");
    }
    Capacity capacity = size(rows, kms(), new Goal(P99, null, 0.3, 4, null, 100, 1e-5, 0.02));
    assertEquals(1_000, capacity.target().rate(), 1e-6);
    double messages = 100 * 2_592_000.0;
    assertEquals(messages, capacity.oneCallEach().seals(), 1);
    assertEquals(10 * messages, capacity.oneCallEachAtPeak().seals(), 1);
    assertEquals(messages * (1e-5 + 2 * 64 * 0.02e-9), capacity.oneCallEach().cost(), 1e-3);
    assertEquals(messages, capacity.plain().sizing().fleet().month().seals(), messages / 1e3);
    Sizing merkle = capacity.advised().sizing();
    Totals fleet = merkle.fleet();
    // One domain only signs, and the other only verifies.
    assertEquals(List.of(2L, 2L), List.of(fleet.cores(), fleet.replicas()));
    assertEquals(merkle.settings().sealsPerSecond() * 2_592_000, fleet.monthAtPeak().seals(), 1e6);
    assertEquals(0.1, fleet.month().seals() / fleet.monthAtPeak().seals(), 0.01);
    assertEquals(
        2 * 10 * messages * merkle.signatureBytes(), fleet.monthAtPeak().storedBytes(), 1e3);
    assertEquals(fleet.month().seals() * 1e-5, fleet.month().sealCost(), 1e-6);
  }

  @Test
  void oneServiceTakesAllTheTrafficAndCostsMoreThanEmbedding() throws IOException {
    Scenario scenario = kms().modes(List.of(MERKLE)).servers(1);
    Sizing embedded = size(waves(1), scenario, rate(1e6)).advised().sizing();
    assertEquals(1e6, embedded.signedPerSecond(), 1);
    assertEquals(embedded.month(), embedded.fleet().month());
    assertEquals(86_400e6 * embedded.signatureBytes(), embedded.signatureBytesPerDay(), 1e3);
    scenario.throughService(
        () -> {
          throw new AssertionError("nothing is measured when the costs are given");
        });
    Capacity capacity = size(waves(1), scenario, rate(1e6));
    Sizing served = capacity.advised().sizing();
    assertTrue(served.signingCores() > 2 * embedded.signingCores(), served.toString());
    assertEquals(served.signingCores(), served.replicas());
    assertEquals(List.of(), capacity.basis().measured());
  }
}
