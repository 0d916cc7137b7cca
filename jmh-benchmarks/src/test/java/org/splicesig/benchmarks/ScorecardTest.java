package org.splicesig.benchmarks;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assertions.fail;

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
  private static PartResult<?> fixed(ScorecardPart<?> part, Effort effort) {
    if (part.type() == Ratio.class) {
      return new PartResult<>(
          Ratio.of(new double[] {10, 30, 10}, new double[] {10, 60, 50}, true), "512 bits");
    }
    ResultTable table = new ResultTable("a note");
    table.row("messages", 1000);
    return new PartResult<>(table, "off");
  }

  @Test
  void jsonHasExactlyTheRowsRatios() throws Exception {
    assertEquals(0, run(ScorecardTest::fixed, "--json"));
    ObjectMapper json = new ObjectMapper();
    JsonNode printed = json.readTree(out.toString());
    assertEquals(
        json.readTree(
            """
            {"sign": 2.0, "sign_rsa": 2.0, "verify_dense": 2.0, "verify_sparse": 2.0,
             "verify_alone": 2.0, "two_cores": 2.0, "idle": 2.0, "grpc_stream": 2.0,
             "grpc_unary": 2.0, "bundle_sign": 2.0, "bundle_verify": 2.0, "bundle_sign_16": 2.0,
             "bundle_verify_16": 2.0, "verify_one_peer": 2.0, "client_bundle_sign": 2.0,
             "client_bundle_verify": 2.0, "client_sign": 2.0, "client_verify": 2.0}
            """),
        printed.get("ratios"));
    assertEquals(1000, printed.at("/extras/latency/rows/0/messages").asInt());
    assertEquals("512 bits", printed.at("/vectors/sign").asText());
    assertEquals("off", printed.at("/vectors/latency").asText());
  }

  @Test
  void aPartsOptionsComeAfterTheUsersAndSoWin() {
    List<String> command =
        ForkedPart.command(ScorecardPart.named("floor_no_vectors").options(), ForkedPart.class);
    assertEquals("-Dsplicesig.vectors=false", command.get(command.indexOf("-cp") - 1));
  }

  /** Fails if the private field that it reads is renamed. */
  @Test
  void theUseOfVectorsCanBeLearnt() {
    assertNotEquals("unknown", VectorUse.observe());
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
        new ScorecardPart<>("absent", "", Ratio.class, QueueRows::signRsa, List.of());
    assertEquals(1, run((part, effort) -> ForkedPart.measure(unknownToTheJvm, effort), "--json"));
    assertEquals("", out.toString());
    assertTrue(err.toString().contains("absent failed"), err.toString());
  }

  @Test
  void badOptionsAreRefusedBeforeMeasuring() {
    for (String bad :
        List.of("--only sign,sing", "--scale 0", "--plot .", "--only peers --plot p")) {
      assertEquals(2, run((part, effort) -> fail("measured"), bad.split(" ", -1)), bad);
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
