package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class SimulateTest extends CommandFixture {
  private Result simulate(String options) {
    return run(("witness simulate --check-cost 1.1ms " + options).split(" "));
  }

  private JsonNode json(String options) throws IOException {
    return simulate(options + " --json").exits(0).json();
  }

  @ParameterizedTest
  @ValueSource(strings = {"handel", "cosi", "direct"})
  void eachProtocolRepeatsWithItsSeed(String protocol) throws IOException {
    String options = "--nodes 60 --dead 0.1 --byzantine 20% --slow 0.05 --protocol " + protocol;
    JsonNode round = json(options);
    assertTrue(round.get("completed").asBoolean());
    assertEquals(42, round.get("threshold").asInt());
    assertEquals(42, round.get("finished_nodes").asInt());
    assertTrue(round.get("mean_ms").asDouble() <= round.get("max_ms").asDouble());
    assertTrue(round.get("bytes_sent_per_node").asDouble() > 96);
    assertTrue(round.get("checks_per_node").asDouble() > 2);
    assertTrue(round.get("pairing_replaced_by_cost").asBoolean());
    assertEquals(round, json(options));
    String bytes = "bytes_sent_per_node";
    JsonNode other = json(options + " --seed 1");
    assertFalse(
        round.get("mean_ms").equals(other.get("mean_ms"))
            && round.get(bytes).equals(other.get(bytes)));
  }

  @ParameterizedTest
  @CsvSource({
    "handel, --period 5ms",
    "handel, --signature-bytes 64",
    "handel, --round-trip 10ms",
    "handel, --attack tiny",
    "cosi, --branching 2"
  })
  void aSettingTakesEffect(String protocol, String setting) throws IOException {
    String options = "--nodes 40 --byzantine 0.2 --protocol " + protocol;
    String bytes = "bytes_sent_per_node";
    assertNotEquals(json(options).get(bytes), json(options + " " + setting).get(bytes));
  }

  @Test
  void theTextSaysWhatIsAssumed() {
    simulate("--nodes 100")
        .prints("Simulated handel round of 100 nodes (seed 0): completed")
        .prints("99 signers, by default 99% of the honest nodes")
        .prints("replaced by its cost: 1.10 ms, as given");
    simulate("--nodes 4 --real-bls").prints("computed with real BLS");
  }

  @Test
  void aMissedThresholdIsAResultWithItsCause() throws IOException {
    JsonNode round = json("--nodes 20 --dead 0.5 --threshold 0.9");
    assertFalse(round.get("completed").asBoolean());
    assertEquals(10, round.get("signers").asInt());
    assertTrue(round.get("shortfall").asText().contains("only 10 nodes would sign"));
    simulate("--nodes 20 --timeout 10ms").exits(0).prints("NOT completed").prints("--timeout");
  }

  @ParameterizedTest
  @CsvSource({
    "--nodes 0, --nodes must be from 1 to 8192",
    "--nodes 9000, --nodes must be from 1 to 8192",
    "--nodes 9 --threshold 51, --threshold must be",
    "--nodes 9 --dead 1, less than 1",
    "--nodes 9 --dead 1e99 --slow 1e99, --dead",
    "--nodes 9 --dead 0.6 --byzantine 0.6, less than 1",
    "--nodes 9 --dead NaN, not a share",
    "--nodes 9 --period 0, at least 1 ms",
    "--nodes 9 --branching 4, --branching does not apply to handel",
    "--nodes 9 --protocol gossip, --protocol"
  })
  void mistakesAreNamed(String options, String error) {
    assertEquals("", simulate(options).fails(error).out());
  }
}
