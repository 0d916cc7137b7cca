package org.splicesig.benchmarks;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import org.junit.jupiter.api.Test;

class ScorecardTest {
  private final StringWriter out = new StringWriter();
  private final StringWriter err = new StringWriter();

  private int run(Scorecard.Measurer measurer, String... args) {
    return Scorecard.command(measurer)
        .setOut(new PrintWriter(out))
        .setErr(new PrintWriter(err))
        .execute(args);
  }

  /** Every row comes to 2: the pairs' ratios are 1, 2 and 5. */
  private static Object fixed(ScorecardPart<?> part, Effort effort) {
    if (part.type() == Ratio.class) {
      return Ratio.of(new double[] {10, 30, 10}, new double[] {10, 60, 50}, true);
    }
    ResultTable table = new ResultTable("a note");
    table.row("messages", 1000);
    return table;
  }

  @Test
  void jsonHasExactlyTheNineRatios() throws Exception {
    assertEquals(0, run(ScorecardTest::fixed, "--json"));
    ObjectMapper json = new ObjectMapper();
    JsonNode printed = json.readTree(out.toString());
    assertEquals(
        json.readTree(
            """
            {"sign": 2.0, "sign_rsa": 2.0, "verify_dense": 2.0, "verify_sparse": 2.0,
             "verify_alone": 2.0, "two_cores": 2.0, "idle": 2.0, "grpc_stream": 2.0,
             "grpc_unary": 2.0}
            """),
        printed.get("ratios"));
    assertEquals(1000, printed.at("/extras/latency/rows/0/messages").asInt());
  }

  @Test
  void aShortRowIsMarkedAndIsNoFailure() {
    assertEquals(0, run(ScorecardTest::fixed, "--only", "sign,idle"));
    List<String> marked = out.toString().lines().filter(line -> line.contains("SHORT")).toList();
    assertEquals(1, marked.size());
    assertTrue(marked.get(0).startsWith("| `sign` |"), marked.get(0));
  }

  @Test
  void aJvmThatFailsLeavesNoFigures() {
    ScorecardPart<Ratio> unknownToTheJvm =
        new ScorecardPart<>("absent", "", Ratio.class, QueueRows::sign);
    assertEquals(1, run((part, effort) -> ForkedPart.measure(unknownToTheJvm, effort), "--json"));
    assertEquals("", out.toString());
    assertTrue(err.toString().contains("absent failed"), err.toString());
  }

  @Test
  void badOptionsAreRefusedBeforeMeasuring() {
    for (String bad :
        List.of("--only sign,sing", "--scale 0", "--plot .", "--only peers --plot p")) {
      assertEquals(2, run((part, effort) -> new AssertionError(), bad.split(" ", -1)), bad);
    }
  }

  @Test
  void aRareCollectionStillReachesTheMedian() {
    RoundTimes series = new RoundTimes(true);
    series.rounds.add(new RoundTimes.Round(10, 1000, 1000, 0));
    series.rounds.add(new RoundTimes.Round(10, 1300, 1300, 300));
    series.rounds.add(new RoundTimes.Round(10, 1000, 1000, 0));
    assertArrayEquals(new double[] {110, 110, 110}, series.wall());
  }
}
