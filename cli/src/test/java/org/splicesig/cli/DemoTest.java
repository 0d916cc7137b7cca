package org.splicesig.cli;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import com.fasterxml.jackson.databind.JsonNode;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class DemoTest extends CommandFixture {
  @Test
  void theDemoChecksEverythingThatItClaims() {
    run("demo", "--messages", "2000")
        .exits(0)
        .prints("2,000 valid in lists, 2,000 valid singly")
        .prints("VALID alone")
        .prints("REJECTED (mismatch)")
        .prints("REJECTED (bad-seal)");
    run("demo", "--messages", "0").fails("at least 1");
  }

  @Test
  void theLeadIsTheRateOfListsOverThatOfPlainSignatures() throws IOException {
    Result result = run("demo", "--json", "--messages", "3000").exits(0);
    assertEquals(1, result.out().lines().count());
    JsonNode json = result.json();
    for (String direction : new String[] {"/sign", "/verify"}) {
      assertEquals(
          json.at("/lists" + direction).asDouble()
              / json.at("/plain_ed25519" + direction).asDouble(),
          json.at("/lead" + direction).asDouble());
    }
    assertEquals(3000, json.at("/lists/messages").asInt());
    assertEquals(64, json.at("/plain_ed25519/bytes_per_message").asDouble());
    assertTrue(json.at("/lists/bytes_per_message").asDouble() < 4, json::toString);
    assertTrue(json.at("/single_messages/bytes_per_message").asDouble() > 200, json::toString);
    assertEquals("bad-seal", json.at("/forgeries/impostor").asText());
  }
}
